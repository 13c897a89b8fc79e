// The system tables that list the names of engines, formats, types and time zones.
#include <map>
#include "common/time/zone_names.h"
#include "common/types/type_names.h"
#include "engine/catalog/table_engines.h"
#include "engine/formats/input/input_format.h"
#include "engine/formats/output/output_formats.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
void listEngines(const Context& /*context*/, const AddRow& add) {
  for (const TableEngine& engine : tableEngines()) {
    const Value keys(engine.has_keys);
    const Value no(0U);
    add({Value(engine.name), keys, keys, no, keys, keys, no, Value(engine.hasParts()), Value(engine.hasParts()),
         Value(engine.help)});
  }
}

void listFormats(const Context& /*context*/, const AddRow& add) {
  struct Directions {
    const InputFormat* input = nullptr;
    const OutputFormat* output = nullptr;
  };
  std::map<std::string_view, Directions> formats;
  for (const OutputFormat& format : outputFormats()) formats[format.name].output = &format;
  for (const InputFormat& format : inputFormats()) {
    for (const std::string& name : format.names) formats[name].input = &format;
  }
  for (const auto& [name, format] : formats) {
    add({Value(name), Value(format.input != nullptr), Value(format.output != nullptr),
         Value(format.output ? format.output->content_type : std::string())});
  }
}

void listTypes(const Context& /*context*/, const AddRow& add) {
  for (const ListedTypeName& type : listTypeNames())
    add({Value(type.name), Value(type.any_case), Value(type.alias_to)});
}

void listTimeZones(const Context& /*context*/, const AddRow& add) {
  for (const std::string& name : zoneNames()) add({Value(name)});
}
}  // namespace

void registerVocabularyTables(SystemTableRegistry& registry) {
  registry.add("table_engines", "Every table engine.",
               "name String, supports_settings UInt8, supports_skipping_indices UInt8, supports_projections UInt8, "
               "supports_sort_order UInt8, supports_ttl UInt8, supports_replication UInt8, "
               "supports_deduplication UInt8, supports_parallel_insert UInt8, description String",
               listEngines);
  registry.add("formats", "Every name of a format.",
               "name String, is_input UInt8, is_output UInt8, content_type String", listFormats);
  registry.add("data_type_families", "Every name of a type.", "name String, case_insensitive UInt8, alias_to String",
               listTypes);
  registry.add("time_zones", "The time zones that this machine knows.", "time_zone String", listTimeZones);
}
}  // namespace stoa
