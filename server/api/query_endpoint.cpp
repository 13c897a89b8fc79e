// Turns the URL and the header of a request to / or /import into a query and its context.
#include <algorithm>
#include "common/text/escaping.h"
#include "engine/context/configuration.h"
#include "engine/context/context_shared_part.h"
#include "engine/import/input_source.h"
#include "server/api/block_frames.h"
#include "server/api/compressed_exchange.h"
#include "server/api/form_exchange.h"
#include "server/api/query_exchange.h"
#include "server/api/routes.h"
#include "sql/formatter.h"
#include "sql/parameter_names.h"

namespace stoa {
namespace {

/// Every other parameter of a URL is a setting.
// clang-format off
constexpr std::string_view kNotSettings[] = {
    "query", "query_id", "database", "default_format", "user", "password", "quota_key", "session_id", "session_timeout",
    "session_check", "close_session", "compress", "decompress", "client_protocol_version", "stacktrace"};
constexpr std::pair<std::string_view, std::string_view> kShortNames[] = {
    {"wait_end_of_query", "http_wait_end_of_query"}, {"buffer_size", "http_response_buffer_size"}};
// clang-format on

std::string_view parameterOrField(const RequestHead& head, std::string_view parameter, std::string_view field) {
  return head.parameter(parameter).value_or(head.field(field).value_or(""));
}

bool isSwitchedOn(const RequestHead& head, std::string_view parameter) {
  return setting_types::parseBool(parameter, head.parameter(parameter).value_or("0"));
}

Context freshContext(const HttpCall& call) { return {call.shared, call.configuration, call.user}; }

std::shared_ptr<Context> openSession(const HttpCall& call) {
  Sessions::Use use{.id = std::string(call.head.parameter("session_id").value_or(""))};
  if (use.id.empty()) return nullptr;
  const ServerSettings& server = call.configuration->server;
  use.timeout_seconds = server.default_session_timeout;
  if (const auto asked = call.head.parameter("session_timeout")) {
    use.timeout_seconds = setting_types::parseSeconds("session_timeout", *asked);
    if (use.timeout_seconds > server.max_session_timeout) {
      throw Error(ErrorCode::INVALID_SESSION_TIMEOUT, "session_timeout is {} s, and max_session_timeout is {} s",
                  use.timeout_seconds, server.max_session_timeout);
    }
  }
  use.must_exist = isSwitchedOn(call.head, "session_check");
  use.is_last = isSwitchedOn(call.head, "close_session");
  std::shared_ptr<Context> session = call.sessions.open(use, freshContext(call), server.max_sessions);
  session->followConfiguration();
  return session;
}

std::vector<SettingChange> settingsOf(const RequestHead& head, std::initializer_list<std::string_view> own_parameters) {
  std::vector<SettingChange> changes;
  for (const auto& [name, value] : head.parameters) {
    if (name.starts_with(kParameterPrefix) || std::count(std::begin(kNotSettings), std::end(kNotSettings), name) ||
        std::count(own_parameters.begin(), own_parameters.end(), name)) {
      continue;
    }
    if (name.find('=') != std::string::npos) {  // Not quoted, as its value may be a password.
      throw Error(ErrorCode::UNKNOWN_SETTING,
                  "A parameter's name has an escaped = in it. Escape names and values apart");
    }
    SettingChange& change = changes.emplace_back(SettingChange{name, value});
    for (const auto& [short_name, setting] : kShortNames) {
      if (name == short_name) change.name = setting;
    }
  }
  return changes;
}

/// Block frames go inside the Content-Encoding.
std::unique_ptr<Exchange> compressAsAsked(const HttpCall& call, const Settings& settings,
                                          std::unique_ptr<Exchange> exchange) {
  const auto level = [](UInt64 asked) { return static_cast<int>(std::clamp<UInt64>(asked, 1, 9)); };
  const auto wrap = [&](std::unique_ptr<Compressor> compressor, std::string_view encoding) {
    exchange =
        compressResponse(std::move(exchange), std::move(compressor), encoding, call.shared, call.channel.waker());
  };
  if (isSwitchedOn(call.head, "compress")) {
    wrap(makeFrameCompressor(settings.network_compression_method, level(settings.network_zstd_compression_level)), "");
  }
  const std::optional<std::string_view> accepted = call.head.field("accept-encoding");
  if (const auto* encoding = accepted && settings.enable_http_compression ? chooseEncoding(*accepted) : nullptr) {
    wrap(encoding->make_compressor(level(settings.http_zlib_compression_level)), encoding->name);
  }
  return exchange;
}

std::unique_ptr<Exchange> serveForm(const HttpCall& call) {
  constexpr std::string_view kLimit = "http_max_multipart_form_data_size";
  Context context = freshContext(call);
  if (const auto asked = call.head.parameter(kLimit)) {
    context.changeSettings(std::vector<SettingChange>{{std::string(kLimit), std::string(*asked)}});
  }
  return makeFormExchange(call, context.settings()->http_max_multipart_form_data_size);
}

/// Fills in all of `request` but its text.
std::unique_ptr<Exchange> serve(const HttpCall& call, QueryRequest request,
                                std::initializer_list<std::string_view> own_parameters) {
  const RequestHead& head = call.head;
  request.session = openSession(call);
  Context context = request.session ? Context(*request.session) : freshContext(call);
  context.changeSettings(settingsOf(head, own_parameters));
  if (const auto database = parameterOrField(head, "database", "x-clickhouse-database"); !database.empty()) {
    context.useDatabase(std::string(database));
  }
  if (const auto format = parameterOrField(head, "default_format", "x-clickhouse-format"); !format.empty()) {
    request.default_format = format;
  }
  for (const auto& [name, value] : head.parameters) {
    if (name.starts_with(kParameterPrefix)) request.parameters[name.substr(kParameterPrefix.size())] = value;
  }
  request.id = parameterOrField(head, "query_id", "x-clickhouse-query-id");
  request.client = {call.channel.peerAddress(), std::string(head.field("user-agent").value_or(""))};
  if (head.method != "POST") request.read_only_because = "Over HTTP, only POST may write";
  request.client_protocol_version =
      setting_types::parseUInt64("client_protocol_version", head.parameter("client_protocol_version").value_or("0"));
  const bool has_frames = isSwitchedOn(head, "decompress");
  if (has_frames && !request.input_continues_text) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "POST /import does not take decompress=1. Use a Content-Encoding");
  }
  return compressAsAsked(call, *context.settings(),
                         makeQueryExchange(context, std::move(request), head, has_frames, call.channel.waker()));
}
}  // namespace

std::unique_ptr<Exchange> serveQuery(const HttpCall& call) {
  const std::string_view content_type = call.head.field("content-type").value_or("");
  if (call.head.has_body && toLowerCase(content_type).starts_with("multipart/form-data")) return serveForm(call);
  QueryRequest request{.text = std::string(call.head.parameter("query").value_or("")), .input_continues_text = true};
  if (!request.text.empty() && call.head.has_body) request.text += '\n';
  return serve(call, std::move(request), {});
}

std::unique_ptr<Exchange> serveImport(const HttpCall& call) {
  const std::optional<std::string_view> table = call.head.parameter("table");
  if (!table || !call.head.has_body) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "POST /import needs ?table=NAME, and files in a multipart/form-data body");
  }
  const std::string_view format = call.head.parameter("format").value_or(kFormatByExtension);
  std::string defaults;
  for (const std::string_view setting : {"input_format_detect_dialect", "import_create_table"}) {
    if (!call.head.parameter(setting))
      defaults += fmt::format("{} {} = 1", defaults.empty() ? " SETTINGS" : ",", setting);
  }
  std::string text = fmt::format("INSERT INTO {}{} FORMAT {}", formatTableName(parseTableName(*table)), defaults,
                                 quoteIdentifierIfNeeded(format));
  return serve(call, {.text = std::move(text)}, {"table", "format"});
}
}  // namespace stoa
