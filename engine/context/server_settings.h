// The settings of a server as a whole. Each is one row of the table below.
#pragma once
#include "engine/context/settings.h"

// clang-format off
/// These are read once, at start-up.
#define STOA_FIXED_SERVER_SETTINGS(M) \
  M(String, path, "stoa-data", "The data directory.") \
  M(String, backups_allowed_path, "backups", "Where backups go; a relative path starts at the data directory.") \
  M(String, user_files_path, "user_files", "All that file() may read; a relative path starts at the data directory.") \
  M(String, listen_host, "127.0.0.1", "The address to listen on.") \
  M(UInt64, http_port, 8123, "The port to listen on; 0 is any free one.") \
  M(UInt64, https_port, 0, "The port for HTTPS; 0 is none.") \
  M(Bool, https_only, false, "Whether http_port stays closed.") \
  M(Zone, timezone, "", "The server's time zone; empty is the system's.") \
  M(Threads, max_thread_pool_size, 0, "Workers; 0 is one for each core.") \
  M(Positive, max_io_thread_pool_size, 8, "Threads that wait for the disk, so commits that can share a sync.") \
  M(String, max_instruction_set, "", "avx2 or baseline keeps kernels from wider instructions; empty allows all.") \
  M(Threads, http_threads, 0, "Threads that serve sockets; 0 is one for every eight cores.") \
  M(UInt64, retention_interval_ms, 30000, "How often retention and storage budgets are applied; 0 is never.") \
  M(String, logger_log, "", "A file to log to, besides standard error.") \
  M(Positive, logger_size, 100 << 20, "The bytes at which that file is rotated.") \
  M(Positive, logger_count, 10, "The rotated files that are kept.") \
  M(Bool, logger_console, true, "Whether to log to standard error.")

/// These follow the configuration file while the server runs.
#define STOA_LIVE_SERVER_SETTINGS(M) \
  M(String, logger_level, "information", "none, error, warning, information, or debug, which logs every query.") \
  M(String, users_config, "users.xml", "The file of users, from the configuration's folder. If named, it must exist.") \
  M(Bool, listen_without_password, false, "Whether other machines may reach a user who has no password.") \
  M(String, https_certificate_file, "", "The server's certificate and its chain, in PEM.") \
  M(String, https_private_key_file, "", "The certificate's key, in PEM.") \
  M(String, http_allowed_hosts, "", "Names, besides localhost, under which a user with no password is served.") \
  M(String, http_allowed_origins, "", "Origins, besides the server's own, whose web pages may run queries.") \
  M(UInt64, max_server_memory_usage, 0, "The bytes that caches and all queries may hold; 0 leaves it to the ratio.") \
  M(Ratio, max_server_memory_usage_to_ram_ratio, 0.9, "The same limit as a share of the machine's or cgroup's memory.") \
  M(UInt64, buffer_pool_size, 0, "The bytes of the cache of pages; 0 is four fifths of the server's limit.") \
  M(UInt64, max_temporary_data_on_disk_size, 0, "The bytes that all queries may spill; 0 is half of the free space.") \
  M(UInt64, query_condition_cache_size, 32 << 20, "The bytes of the query condition cache.") \
  M(UInt64, max_concurrent_queries, 1000, "Queries that run at once; others wait their turn. 0 is any number.") \
  M(UInt64, max_waiting_queries, 10000, "Queries that may wait; others fail. 0 is any number.") \
  M(UInt64, max_connections, 0, "Open connections; others wait. 0 is as many as the open-file limit leaves room for.") \
  M(Seconds, keep_alive_timeout, 30, "How long an idle connection stays open; 0 is forever.") \
  M(Seconds, http_receive_timeout, 30, "How long a request's head may take, or its body may stall; 0 is forever.") \
  M(Seconds, http_send_timeout, 30, "How long a client may leave an answer unread; 0 is forever.") \
  M(Positive, http_max_uri_size, 1 << 20, "The bytes of a request's first line.") \
  M(Positive, http_max_request_header_size, 128 << 10, "The bytes of all of a request's header fields.") \
  M(Positive, http_max_fields, 1000, "The header fields of a request, and the parameters of its URL.") \
  M(Seconds, default_session_timeout, 60, "How long an unused session lasts, unless it asks for session_timeout.") \
  M(Seconds, max_session_timeout, 3600, "The most that it may ask for.") \
  M(Positive, max_sessions, 100000, "Sessions that may exist at once.") \
  M(UInt64, query_log_max_size_rows, 65536, "The queries that system.query_log remembers.") \
  M(UInt64, query_log_max_size_bytes, 64 << 20, "The memory that they may take.") \
  M(UInt64, query_log_slow_query_ms, 1000, "Queries that take this long, like failed ones, outlive the others there.") \
  M(UInt64, trace_log_max_size_rows, 32768, "The samples that system.trace_log remembers.") \
  M(Bool, metric_log_enabled, true, "Whether system.metric_log gets a row every second.") \
  M(UInt64, config_reload_interval_ms, 1000, "How often the configuration file is checked for changes; 0 is never.")
// clang-format on

namespace stoa {
struct ServerSettings {
  STOA_FIXED_SERVER_SETTINGS(STOA_SETTING_FIELD)
  STOA_LIVE_SERVER_SETTINGS(STOA_SETTING_FIELD)
};
}  // namespace stoa
