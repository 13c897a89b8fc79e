// What watches over all the queries of a server.
#pragma once
#include "engine/context/server_settings.h"
#include "engine/insert/insert_batches.h"
#include "engine/query/admission_queue.h"
#include "engine/query/deadline_timer.h"
#include "engine/query/process_list.h"
#include "engine/query/query_log.h"

namespace stoa {
/// Each part is thread-safe, behind a mutex of its own.
class QueryServices {
 public:
  void configure(const ServerSettings& settings) {
    admission.setLimits({settings.max_concurrent_queries, settings.max_waiting_queries});
    log.setLimits(
        {settings.query_log_max_size_rows, settings.query_log_max_size_bytes, settings.query_log_slow_query_ms});
  }

  ProcessList processes;
  AdmissionQueue admission;
  QueryLog log;
  InsertBatches insert_batches;
  DeadlineTimer deadlines;
};
}  // namespace stoa
