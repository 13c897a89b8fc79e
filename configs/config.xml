<!-- The configuration of `stoa server`. system.server_settings lists every setting, with its default.
     Files in config.d/ beside this one override it, in the order of their names, and the command line overrides both.
     A running server picks up changes, except to the first group and the log file. -->
<stoa>
    <path>stoa-data</path>
    <!-- Beyond loopback, every user who can be reached needs a password. -->
    <listen_host>127.0.0.1</listen_host>
    <http_port>8123</http_port>
    <!-- 8443 is usual for HTTPS, and 0 is none. With https_only, http_port stays closed. -->
    <https_port>0</https_port>
    <https_only>0</https_only>
    <!-- Empty is the system's. -->
    <timezone></timezone>

    <users_config>users.xml</users_config>
    <https_certificate_file></https_certificate_file>
    <https_private_key_file></https_private_key_file>

    <logger>
        <level>information</level>
        <!-- A file to log to besides standard error. It is rotated at `size`, and `count` old ones are kept. -->
        <log></log>
        <size>100Mi</size>
        <count>10</count>
    </logger>

    <max_server_memory_usage_to_ram_ratio>0.9</max_server_memory_usage_to_ram_ratio>
    <max_concurrent_queries>1000</max_concurrent_queries>
    <max_waiting_queries>10000</max_waiting_queries>
    <keep_alive_timeout>30</keep_alive_timeout>

    <query_log>
        <max_size_rows>65536</max_size_rows>
        <slow_query_ms>1000</slow_query_ms>
    </query_log>

    <profiles>
        <!-- The settings that every query starts with. system.settings lists them. -->
        <default>
            <max_memory_usage>0</max_memory_usage>
            <max_execution_time>0</max_execution_time>
        </default>
        <!-- Chosen with profile=readonly in a URL, or SET profile = 'readonly'. -->
        <readonly>
            <readonly>1</readonly>
        </readonly>
    </profiles>
</stoa>
