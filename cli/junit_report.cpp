#include "cli/junit_report.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <array>

#include "cli/layout.h"

namespace tsafe::cli {
namespace {

using enum TestCase::Status;

std::string escaped(const std::string& text) {
  return absl::StrReplaceAll(printable(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

struct Group {
  std::array<int, 4> counts{};
  double seconds = 0;
  std::string body;

  [[nodiscard]] std::string totals() const {
    const auto of = [&](TestCase::Status status) { return counts[static_cast<int>(status)]; };
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")",
                       of(Passed) + of(Failed) + of(Error) + of(Skipped), of(Failed), of(Error),
                       of(Skipped), seconds);
  }
};

std::string xml_of(const TestCase& test, const std::string& title, double seconds) {
  const std::string start = fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")",
                                        escaped(title), escaped(test.name), seconds);
  if (test.status == Passed) return start + "/>\n";
  return fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n    </testcase>\n", start,
                     test.status == Failed  ? "failure"
                     : test.status == Error ? "error"
                                            : "skipped",
                     escaped(test.message), escaped(test.details));
}

}  // namespace

TestCase::Status status_for(Verdict verdict) {
  return verdict == Verdict::Ok ? Passed : verdict == Verdict::Violation ? Failed : Error;
}

void write_junit(const std::vector<Ending>& endings, std::ostream& out) {
  Group all;
  Group suite;
  for (std::size_t i = 0; i < endings.size(); ++i) {
    const Ending& ending = endings[i];
    for (const TestCase& test : ending.tests) {
      const double seconds = ending.seconds / static_cast<double>(ending.tests.size());
      for (Group* const group : {&all, &suite}) {
        ++group->counts[static_cast<int>(test.status)];
        group->seconds += seconds;
      }
      suite.body += xml_of(test, ending.title, seconds);
    }
    if (i + 1 < endings.size() && endings[i + 1].title == ending.title) continue;
    all.body += fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n",
                            escaped(ending.title), suite.totals(), suite.body);
    suite = {};
  }
  out << fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"tsafe\" "
      "{}>\n{}</testsuites>\n",
      all.totals(), all.body);
}

}  // namespace tsafe::cli
