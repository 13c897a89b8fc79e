// What a query can learn of itself and its server. Each function is a constant.
#include <unistd.h>
#include "common/text/scalar_parsing.h"
#include "engine/access/user.h"
#include "engine/context/setting_table.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "metrics/uptime.h"

namespace stoa {
namespace {
/// The release of ClickHouse whose behaviour Stoa follows. Clients choose their SQL by it.
constexpr std::string_view kCompatibleVersion = "26.11.1.1";
/// Clients read the Native format by it.
constexpr UInt32 kProtocolRevision = 54460;

FunctionBinder fact(DataType type, std::function<Value(const FunctionContext&)> value) {
  return [type = std::move(type), value = std::move(value)](Call& call) {
    call.expectCount(0);
    return makeConstant(value(call.context()), type);
  };
}

FunctionBinder fixedFact(DataType type, Value value) {
  return fact(std::move(type), [value = std::move(value)](const FunctionContext& /*context*/) { return value; });
}

FunctionBinder textOf(std::string FunctionContext::* field) {
  return fact(TypeId::String, [field](const FunctionContext& context) { return Value(context.*field); });
}

Value hostName(const FunctionContext& /*context*/) {
  char name[256] = {};
  return Value(gethostname(name, sizeof(name) - 1) == 0 ? name : "localhost");
}

/// Outside a query, as for a table's keys, it is the server's own.
Value userName(const FunctionContext& context) { return Value(context.user.empty() ? kDefaultUser : context.user); }

Value uptime(const FunctionContext& /*context*/) { return Value(static_cast<UInt32>(uptimeSeconds())); }

ExpressionPtr valueOfSetting(const SettingRow<Settings>& setting, const FunctionContext& context) {
  const std::string text = setting.get(context.settings ? *context.settings : Settings());
  if (setting.type.ends_with("Bool"))
    return makeConstant(Value(setting_types::parseBool(setting.name, text)), TypeId::Bool);
  if (Float64 number = 0; (setting.type == "Seconds" || setting.type == "Ratio") && parseNumber(text, number))
    return makeLiteral(Value(number));
  if (UInt64 number = 0; setting.type != "String" && setting.type != "Char" && parseDigits(text, number))
    return makeLiteral(Value(number));
  return makeLiteral(Value(text));
}

ExpressionPtr bindGetSetting(Call& call) {
  call.expectCount(1);
  return valueOfSetting(requireSetting(call.constantString(0)), call.context());
}

ExpressionPtr bindGetSettingOrDefault(Call& call) {
  call.expectCount(2);
  const SettingRow<Settings>* setting = findSetting(call.constantString(0));
  return setting ? valueOfSetting(*setting, call.context()) : call[1];
}
}  // namespace

void registerServerFacts(FunctionRegistry& registry) {
  registry
      .add("version", "The release of ClickHouse that Stoa is compatible with.",
           fixedFact(TypeId::String, Value(kCompatibleVersion)))
      .anyCase();
  registry
      .add("revision", "The revision of ClickHouse's protocol that Stoa speaks.",
           fixedFact(TypeId::UInt32, Value(kProtocolRevision)))
      .anyCase();
  registry.add("currentDatabase", "The name of the query's database.", textOf(&FunctionContext::current_database))
      .alias("current_database")
      .anyCase()
      .alias("current_schema")
      .anyCase()
      .alias("DATABASE")
      .anyCase()
      .alias("SCHEMA")
      .anyCase();
  registry.add("currentUser", "The name of the query's user.", fact(TypeId::String, userName))
      .alias("authenticatedUser")
      .alias("current_user")
      .anyCase()
      .alias("session_user")
      .anyCase()
      .alias("user")
      .anyCase();
  registry.add("queryID", "The query's id.", textOf(&FunctionContext::query_id))
      .alias("currentQueryID")
      .alias("initialQueryID")
      .alias("query_id")
      .anyCase()
      .alias("initial_query_id")
      .anyCase();
  registry.add("hostName", "The name of the server's machine.", fact(TypeId::String, hostName))
      .alias("hostname")
      .alias("displayName");
  registry.add("uptime", "The seconds since the server started.", fact(TypeId::UInt32, uptime));
  registry.add("getSetting", "The value that a setting has in this query.", bindGetSetting);
  registry
      .add("getSettingOrDefault", "getSetting, or the second argument if there is no such setting.",
           bindGetSettingOrDefault)
      .seesNulls();
}
}  // namespace stoa
