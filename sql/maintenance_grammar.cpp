// Parses RENAME, EXCHANGE, OPTIMIZE, CHECK, BACKUP and RESTORE.
#include "sql/grammar.h"

namespace stoa::grammar {
namespace {
ast::Backup backupOrRestore(TokenCursor& in, bool restores) {
  ast::Backup backup{.restores = restores};
  const bool whole_database = in.accept("DATABASE");
  if (!whole_database && !in.accept("TABLE")) {
    if (in.at("ALL")) in.refuse("A backup of ALL");
    refuseObject(in, restores ? "RESTORE" : "BACKUP");
  }
  const auto name = [&] { return whole_database ? ast::TableName{in.expectName("a database name")} : tableName(in); };
  backup.name = name();
  if (in.accept("AS")) backup.new_name = name();
  if (in.at(",")) in.refuse("A backup of a list of tables");
  in.refuseAnyOf({"PARTITION", "PARTITIONS", "EXCEPT", "ON CLUSTER"});
  in.expect(restores ? "FROM" : "TO");
  if (!in.accept("FILE (")) {
    if (in.peek().isName() && in.peekAhead().is("(")) in.refuse("A backup's place other than File('name')");
    in.fail("File('name')");
  }
  backup.path = in.expectString("the backup's name");
  in.expect(")");
  in.refuseAnyOf({"ASYNC"});
  return backup;
}
}  // namespace

StatementBody rename(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  if (in.peek().isAnyOf({"DATABASE", "DICTIONARY"}) && !in.peekAhead().is("TO")) in.refuse("RENAME " + takeKeyword(in));
  in.accept("TABLE");
  ast::RenameTables rename;
  do {
    ast::TableName from = tableName(in);
    in.expect("TO");
    rename.moves.push_back({std::move(from), tableName(in)});
  } while (in.accept(","));
  in.refuseAnyOf({"ON CLUSTER"});
  return rename;
}

StatementBody exchange(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  if (in.at("DICTIONARIES")) in.refuse("EXCHANGE DICTIONARIES");
  in.expect("TABLES");
  ast::ExchangeTables exchange{tableName(in)};
  in.expect("AND");
  exchange.second = tableName(in);
  in.refuseAnyOf({"ON CLUSTER"});
  return exchange;
}

StatementBody optimize(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  in.expect("TABLE");
  ast::Optimize optimize{tableName(in)};
  in.refuseAnyOf({"ON CLUSTER"});
  if (in.accept("PARTITION")) optimize.partition = partition(in);
  optimize.final = in.accept("FINAL");
  optimize.cleanup = in.accept("CLEANUP");
  optimize.deduplicate = in.accept("DEDUPLICATE");
  if (optimize.deduplicate && in.accept("BY")) {
    do {
      optimize.deduplicate_by.push_back(expression(in));
    } while (in.accept(","));
  }
  return optimize;
}

StatementBody check(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  if (in.peek().isAnyOf({"ALL", "GRANT"})) in.refuse("CHECK " + takeKeyword(in));
  in.expect("TABLE");
  ast::CheckTable check{tableName(in)};
  if (in.peek().isAnyOf({"PARTITION", "PART"})) in.refuse("CHECK TABLE ... " + takeKeyword(in));
  return check;
}

StatementBody backup(TokenCursor& in, ast::SettingList& /*query_settings*/) { return backupOrRestore(in, false); }
StatementBody restore(TokenCursor& in, ast::SettingList& /*query_settings*/) { return backupOrRestore(in, true); }
}  // namespace stoa::grammar
