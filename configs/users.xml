<!-- Who may use the server: see docs/network.md. Files in users.d/ beside this one add to it, in the order of their
     names. A running server picks up changes. -->
<stoa>
    <users>
        <!-- The administrator. While it has no password, the server listens on loopback only. To give it one, put
             the line that `stoa password` prints in a <password_scrypt>, or set STOA_PASSWORD for the server. -->
        <default>
            <no_password/>
        </default>

        <!-- A tenant, who may read and insert its own rows of one database, from one network.
        <acme>
            <password_scrypt>what `stoa password` prints</password_scrypt>
            <networks>
                <ip>10.1.0.0/16</ip>
            </networks>
            <profile>tenant</profile>
            <grants>
                <query>GRANT SELECT, INSERT ON analytics.*</query>
            </grants>
            <namespaces>
                <namespace>acme</namespace>
            </namespaces>
        </acme>
        -->
    </users>

    <profiles>
        <!-- A user's queries may lower the limits of its profile, and cannot raise them. -->
        <tenant>
            <max_memory_usage>1Gi</max_memory_usage>
            <max_execution_time>60</max_execution_time>
            <max_concurrent_queries_for_user>20</max_concurrent_queries_for_user>
            <max_decompression_ratio>1000</max_decompression_ratio>
            <max_decompressed_bytes_at_any_ratio>4Gi</max_decompressed_bytes_at_any_ratio>
            <constraints>
                <log_queries><readonly/></log_queries>
            </constraints>
        </tenant>
    </profiles>
</stoa>
