#include "traces/postgres/connection.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

#include <array>
#include <optional>
#include <thread>

namespace tsafe::postgres {
namespace {

using namespace std::chrono_literals;

// libpq's messages quote a DSN that it cannot parse, and the host, port and database of one that it
// can. Those take in a password after an empty value, or in a URI a part of one that has a bare '@'
// or '/'.
bool is_safe_to_quote(const std::string& dsn) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed(
      PQconninfoParse(dsn.c_str(), nullptr), PQconninfoFree);
  if (!parsed) return false;
  for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
    const std::string value = absl::AsciiStrToLower(option->val == nullptr ? "" : option->val);
    const auto has = [&](const char* part) { return value.find(part) != std::string::npos; };
    if (*option->dispchar != '*' && (has("password=") || has("pwd=") || has("://"))) return false;
  }
  if (!dsn.starts_with("postgres://") && !dsn.starts_with("postgresql://")) return true;
  const std::size_t at = dsn.substr(0, dsn.find('?')).rfind('@');
  return at == std::string::npos || dsn.find_first_of("@/", dsn.find("//") + 2) == at;
}

}  // namespace

void Connection::Closer::operator()(pg_conn* connection) const { PQfinish(connection); }

Connection::Connection(const Options& options, std::size_t server)
    : options_(options), server_(server) {
  if (is_safe_to_quote(options.dsns[server])) return;
  throw InputError(fmt::format(
      "the --dsn of {} is malformed. Write 'host=H port=P dbname=D user=U' with no empty value, or "
      "postgresql://U@H:P/D "
      "with any '@' or '/' in a password percent-encoded",
      name()));
}

std::string Connection::name() const { return fmt::format("server {}", server_ + 1); }

Connection::Clock::time_point Connection::deadline() const {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(options_.patience * 1s);
}

void Connection::lose(const std::string& why) {
  const std::string message =
      fmt::format("{}: {}", name(), std::string(absl::StripTrailingAsciiWhitespace(why)));
  close();
  throw Lost(message);
}

void Connection::open() {
  if (connection_) return;
  // The DSN comes last, so that it overrides these.
  const std::array<const char*, 4> keywords{"connect_timeout", "fallback_application_name",
                                            "dbname", nullptr};
  const std::array<const char*, 4> values{"5", "tsafe", options_.dsns[server_].c_str(), nullptr};
  connection_.reset(PQconnectdbParams(keywords.data(), values.data(), 1));
  if (PQstatus(connection_.get()) != CONNECTION_OK) lose(PQerrorMessage(connection_.get()));
  PQsetNoticeProcessor(
      connection_.get(), [](void* /*unused*/, const char* /*notice*/) {}, nullptr);
  // No server can see a deadlock that spans two, or a lock that a transaction in doubt holds.
  run("SET lock_timeout = '500ms'");
}

void Connection::await(bool insists) {
  for (const Clock::time_point end = deadline();; std::this_thread::sleep_for(50ms)) {
    try {
      return open();
    } catch (const Lost&) {
      if (Clock::now() > end || (*options_.interrupt && !insists)) throw;
    }
  }
}

void Connection::wait_until_ready(Clock::time_point end) {
  while (PQisBusy(connection_.get()) != 0) {
    if (Clock::now() > end) lose(fmt::format("no answer within {} s", options_.patience));
    pollfd socket{PQsocket(connection_.get()), POLLIN};
    poll(&socket, 1, 100);
    if (PQconsumeInput(connection_.get()) == 0) lose(PQerrorMessage(connection_.get()));
  }
}

std::vector<std::string> Connection::run(const std::string& sql) {
  if (!connection_) lose("the connection is closed");
  if (PQsendQuery(connection_.get(), sql.c_str()) == 0) lose(PQerrorMessage(connection_.get()));
  std::vector<std::string> rows;
  std::optional<Refused> refusal;
  for (const Clock::time_point end = deadline();;) {
    wait_until_ready(end);
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(connection_.get()),
                                                               PQclear);
    if (!result) break;
    rows.clear();
    for (int row = 0; row < PQntuples(result.get()); ++row)
      rows.emplace_back(PQgetvalue(result.get(), row, 0));
    if (PQresultStatus(result.get()) == PGRES_COMMAND_OK ||
        PQresultStatus(result.get()) == PGRES_TUPLES_OK)
      continue;
    const auto field = [&](int code) {
      const char* const text = PQresultErrorField(result.get(), code);
      return std::string(text == nullptr ? "" : text);
    };
    // Only an ERROR leaves the session alive, and says that the statement was undone. Class 08 and
    // 40003 are a proxy's ways to say that it does not know.
    const std::string state = field(PG_DIAG_SQLSTATE);
    if (field(PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR" || state.starts_with("08") ||
        state == "40003")
      lose(PQresultErrorMessage(result.get()));
    refusal.emplace(state, fmt::format("{}: {}", name(), field(PG_DIAG_MESSAGE_PRIMARY)));
  }
  if (refusal) throw Refused(*refusal);
  return rows;
}

}  // namespace tsafe::postgres
