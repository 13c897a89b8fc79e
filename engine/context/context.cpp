#include "engine/context/context.h"
#include <algorithm>
#include "common/scheduler/worker_pool.h"
#include "common/time/time_zone.h"
#include "engine/access/visible_catalog.h"
#include "engine/binder/subquery.h"
#include "engine/catalog/catalog.h"
#include "engine/context/configuration.h"
#include "engine/context/context_shared_part.h"
#include "engine/context/setting_table.h"
#include "sql/ast.h"
#include "sql/parameter_names.h"

namespace stoa {
namespace {
std::string textOf(const ast::Setting& setting, const Settings& defaults) {
  const Value& value = setting.value;
  if (value.isNull()) return requireSetting(setting.name).get(defaults);
  if (value.kind() == Value::Kind::Unsigned) return std::to_string(value.as<UInt64>());
  if (value.kind() == Value::Kind::Signed) return std::to_string(value.as<Int64>());
  return value.isNumber() ? setting_types::print(value.as<Float64>()) : value.string();
}

void requireChangeable(const SettingRow<Settings>& row, const Settings& before, const Settings& after,
                       const User& user) {
  const bool tightens = row.name == "readonly" && after.readonly == 1;
  if (isReadOnly(row, before) && !tightens && row.get(before) != row.get(after)) {
    throw Error(ErrorCode::READONLY, "Cannot modify '{}' setting in readonly mode", row.name);
  }
  user.constraints.check(row, before, after);
}

/// Makes the change, unless the user may not make it to the settings that it starts with.
bool changeIfAllowed(const SettingChange& change, const Settings& start, const User& user, Settings& settings) {
  if (change.name.starts_with(kParameterPrefix)) return true;
  const SettingRow<Settings>& row = requireSetting(change.name);
  Settings changed = start;
  row.set(changed, change.value);
  try {
    requireChangeable(row, start, changed, user);
  } catch (const Error&) {
    return false;
  }
  row.set(settings, change.value);
  return true;
}

const TimeZone& zoneOf(const Settings& settings, const ContextSharedPart& shared) {
  return settings.session_timezone.empty() ? shared.timeZone() : TimeZone::byName(settings.session_timezone);
}

std::shared_ptr<const Settings> defaultsOf(const std::shared_ptr<const Configuration>& configuration,
                                           const User& user) {
  return user.settings ? user.settings : std::shared_ptr<const Settings>(configuration, &configuration->defaults);
}

/// A value stands both in the list and in the settings.
size_t bytesOf(std::span<const SettingChange> changes) {
  size_t bytes = 0;
  for (const SettingChange& change : changes) bytes += sizeof change + change.name.size() + 2 * change.value.size();
  return bytes;
}

/// Parameters may have any name, so only this bounds what a session keeps.
void requireRoomForParameters(std::span<const SettingChange> kept, std::span<const SettingChange> added) {
  constexpr size_t kMaxBytes = 1 << 20;
  constexpr size_t kBytesPerEntry = 256;
  size_t bytes = 0;
  const auto count = [&](const SettingChange& change) {
    if (change.name.starts_with(kParameterPrefix)) bytes += kBytesPerEntry + change.name.size() + change.value.size();
  };
  std::ranges::for_each(added, count);
  if (bytes == 0) return;
  for (const SettingChange& change : kept) {
    if (bytes <= kMaxBytes && std::ranges::count(added, change.name, &SettingChange::name) == 0) count(change);
  }
  if (bytes <= kMaxBytes) return;
  throw Error(ErrorCode::BAD_QUERY_PARAMETER, "A session's parameters may take at most {} bytes", kMaxBytes);
}
}  // namespace

Context::Context(ContextSharedPart& shared) : Context(shared, shared.configuration(), User::unrestricted()) {}

Context::Context(ContextSharedPart& shared, std::shared_ptr<const Configuration> configuration, UserPtr user)
    : shared_(shared) {
  state_.settings = defaultsOf(configuration, *user);
  state_.database = user->default_database.empty() ? kDefaultDatabase : user->default_database;
  state_.configuration = std::move(configuration);
  state_.user = std::move(user);
}

Context::Context(const Context& parent) : shared_(parent.shared_), state_(parent.state()) {}

Context::State Context::state() const {
  const SharedLockGuard lock(mutex_);
  return state_;
}

std::shared_ptr<Context> Context::child(std::span<const ast::Setting> changes) const {
  auto context = std::make_shared<Context>(*this);
  context->changeSettings(changes);
  return context;
}

std::shared_ptr<Context> Context::behindView(UserPtr user) const {
  auto context = std::make_shared<Context>(*this);
  const LockGuard lock(context->mutex_);
  context->state_.user = std::move(user);
  if (context->state_.settings->readonly == 1) {
    auto settings = std::make_shared<Settings>(*context->state_.settings);
    settings->readonly = 2;
    context->state_.settings = std::move(settings);
  }
  return context;
}

UserPtr Context::user() const {
  const SharedLockGuard lock(mutex_);
  return state_.user;
}

std::shared_ptr<const Settings> Context::settings() const {
  const SharedLockGuard lock(mutex_);
  return state_.settings;
}

void Context::changeSettings(std::span<const SettingChange> changes) {
  if (changes.empty()) return;
  const LockGuard lock(mutex_);
  std::vector<SettingChange> expanded = state_.configuration->expandProfiles(changes);
  auto next = std::make_shared<Settings>(*state_.settings);
  for (const SettingChange& change : expanded) {
    if (change.name.starts_with(kParameterPrefix)) continue;
    const SettingRow<Settings>& row = requireSetting(change.name);
    row.set(*next, change.value);
    requireChangeable(row, *state_.settings, *next, *state_.user);
  }
  requireRoomForParameters(state_.changes, expanded);
  std::vector<SettingChange> kept = state_.changes;
  for (SettingChange& change : expanded) {
    std::erase_if(kept, [&](const SettingChange& earlier) { return earlier.name == change.name; });
    kept.push_back(std::move(change));
  }
  if (settings_budget_) {
    const MemoryScope scope(settings_budget_);
    settings_memory_.resize(bytesOf(kept));
  }
  state_.settings = std::move(next);
  state_.changes = std::move(kept);
}

void Context::chargeSettingsTo(std::shared_ptr<MemoryBudget> budget) {
  const LockGuard lock(mutex_);
  settings_budget_ = std::move(budget);
}

void Context::changeSettings(std::span<const ast::Setting> changes) {
  if (changes.empty()) return;
  const std::shared_ptr<const Settings> defaults = defaultsOf(configuration(), *user());
  std::vector<SettingChange> texts;
  texts.reserve(changes.size());
  for (const ast::Setting& change : changes) texts.push_back({change.name, textOf(change, *defaults)});
  changeSettings(texts);
}

std::vector<SettingChange> Context::changedSettings() const {
  const SharedLockGuard lock(mutex_);
  return state_.changes;
}

void Context::followConfiguration() {
  std::shared_ptr<const Configuration> current = shared_.configuration();
  const LockGuard lock(mutex_);
  if (current == state_.configuration) return;
  UserPtr user = state_.user == User::unrestricted() ? state_.user : current->findUser(state_.user->name);
  if (!user) throw Error(ErrorCode::AUTHENTICATION_FAILED, "The user of this session no longer exists");
  const std::shared_ptr<const Settings> start = defaultsOf(current, *user);
  auto next = std::make_shared<Settings>(*start);
  std::erase_if(state_.changes,
                [&](const SettingChange& change) { return !changeIfAllowed(change, *start, *user, *next); });
  state_.user = std::move(user);
  state_.configuration = std::move(current);
  state_.settings = std::move(next);
}

std::shared_ptr<const Configuration> Context::configuration() const {
  const SharedLockGuard lock(mutex_);
  return state_.configuration;
}

std::string Context::currentDatabase() const {
  const SharedLockGuard lock(mutex_);
  return state_.database;
}

void Context::useDatabase(std::string name) {
  // Drivers name `default` unasked. That it exists is no secret, and being in it gives no right.
  if (name != kDefaultDatabase) requireVisibleDatabase(*this, name);
  const LockGuard lock(mutex_);
  state_.database = std::move(name);
}

void Context::beginQuery(std::string query_id) {
  const LockGuard lock(mutex_);
  state_.query_id = std::move(query_id);
  state_.now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  state_.subquery_answers = std::make_shared<SubqueryAnswers>();
}

SubqueryAnswers& Context::subqueryAnswers() const {
  const SharedLockGuard lock(mutex_);
  STOA_CHECK(state_.subquery_answers);
  return *state_.subquery_answers;
}

size_t Context::maxThreads() const {
  const size_t wanted = settings()->max_threads;
  return wanted == 0 ? workers().size() : std::min(wanted, workers().size());
}

FunctionContext Context::functionContext() const {
  const SharedLockGuard lock(mutex_);
  return {.time_zone = &zoneOf(*state_.settings, shared_),
          .server_time_zone = &shared_.timeZone(),
          .current_database = state_.database,
          .query_id = state_.query_id,
          .now = static_cast<UInt32>(state_.now / std::nano::den),
          .now_nanoseconds = static_cast<UInt32>(state_.now % std::nano::den),
          .settings = state_.settings,
          .user = state_.user->name};
}

FormatOptions Context::formatOptions() const {
  const std::shared_ptr<const Settings> current = settings();
  FormatOptions options = current->format;
  options.text.time_zone = &zoneOf(*current, shared_);
  return options;
}

Catalog& Context::catalog() const { return shared_.catalog(); }
BufferPool& Context::bufferPool() const { return shared_.bufferPool(); }
WorkerPool& Context::workers() const { return shared_.workers(); }
WorkerPool& Context::ioPool() const { return shared_.ioPool(); }
}  // namespace stoa
