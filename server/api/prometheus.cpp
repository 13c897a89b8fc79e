// GET /metrics: the server's events and gauges in Prometheus's text format, under ClickHouse's names.
#include "engine/access/user.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/system/computed_metrics.h"
#include "metrics/gauges.h"
#include "server/api/routes.h"

namespace stoa {
namespace {
template <class Number>
void appendMetric(std::string_view prefix, const MetricDescription& metric, std::string_view type, Number value,
                  std::string& out) {
  out += fmt::format("# HELP {0}_{1} {2}\n# TYPE {0}_{1} {3}\n{0}_{1} {4}\n", prefix, metric.name, metric.help, type,
                     value);
}
}  // namespace

std::unique_ptr<Exchange> serveMetrics(const HttpCall& call) {
  if (!call.user->is_admin) {
    throw Error(ErrorCode::ACCESS_DENIED, "Only an administrator may read /metrics, which tells of everyone's queries");
  }
  std::string text;
  const EventValues events = serverEvents();
  for (size_t index = 0; index < events.size(); ++index) {
    appendMetric("ClickHouseProfileEvents", describeProfileEvents()[index], "counter", events[index], text);
  }
  call.shared.refreshGauges();
  for (size_t index = 0; index < describeGauges().size(); ++index) {
    appendMetric("ClickHouseMetrics", describeGauges()[index], "gauge", gaugeValue(static_cast<Gauge>(index)), text);
  }
  listComputedMetrics(Context(call.shared), [&](const Value::List& row) {
    appendMetric("ClickHouseAsyncMetrics", {row[0].string(), row[2].string()}, "gauge", row[1].as<Float64>(), text);
  });
  return makeFixedResponse({.content_type = "text/plain; version=0.0.4; charset=UTF-8"}, std::move(text));
}
}  // namespace stoa
