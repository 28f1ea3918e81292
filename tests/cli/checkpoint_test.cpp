// tests/cli/process_test.sh kills real processes, and fills their disk.
#include "tests/checker/explore/exploring.h"
#include "tests/cli/running.h"

namespace tsafe::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

std::string text_in(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

class Checkpoint : public ::testing::Test {
 protected:
  Ran saving(const std::string& command) { return tsafe(command, {"--checkpoint", folder}); }

  const Scratch scratch;
  const std::string folder = scratch.path("a folder");
};

TEST_F(Checkpoint, ARunThatIsStoppedAgainAndAgainEndsAsOneThatIsNot) {
  for (const std::string model :
       {"two-phase --participants 6 --no-symmetry", "spanner --bug no-t1 --keep-going --shards 1",
        "2pc --replicas 3 --crashes 1 --safety-only", "2pc --participants 4 --kills 1"}) {
    const std::string command = "explore --json " + model;
    Ran ran{3, "stopped_by"};
    int stops = -1;
    for (double seconds = 0.0005; ran.out.find("stopped_by") != std::string::npos;
         seconds *= 2, ++stops)
      ran = saving(command + " --resume --time-limit " + std::to_string(seconds));
    EXPECT_GT(stops, 0);
    EXPECT_EQ(without_seconds(ran), without_seconds(tsafe(command)));
    EXPECT_EQ(without_seconds(ran),
              without_seconds(saving(command + " --resume --threads 1 --no-compression")));
    fs::remove_all(folder);
  }
}

TEST_F(Checkpoint, IsNeitherOverwrittenNorTakenForAnotherRun) {
  ASSERT_EQ(saving("explore 2pc").code, 0);
  EXPECT_THAT(saving("explore 2pc").err, HasSubstr("add --resume"));
  for (const std::string other :
       {"3pc", "2pc --participants 3", "2pc --bug no-relock", "2pc --no-symmetry",
        "2pc --safety-only", "2pc --property atomicity", "2pc --no-forgetting"})
    EXPECT_THAT(saving("explore --resume " + other).err, HasSubstr("it is of another run"))
        << other;
  EXPECT_EQ(saving("explore 2pc --resume").code, 0);
}

TEST_F(Checkpoint, OneSearchIsNotTakenForAnother) {
  const std::string command = "explore 2pc --replicas 3 --crashes 1 --safety-only --resume";
  ASSERT_THAT(saving(command).out, HasSubstr("coarse states"));
  for (const std::string kind : {".states", ".manifest"}) {
    fs::copy(folder + "/coarse-0" + kind, folder + "/safety-0" + kind,
             fs::copy_options::overwrite_existing);
  }
  EXPECT_THAT(saving(command).err, HasSubstr("it is of another run"));
}

TEST_F(Checkpoint, AModelThatBehavesDifferentlyIsRefused) {
  struct Dial : Model {
    explicit Dial(int stride) : stride(stride) {
      always("not-3", "", [this] { return at != 3; });
    }
    void steps() override {
      step("turn", "anyone", at < 8, [&] { at += stride; });
    }
    int stride;
    Var<int> at{"at", Range{0, 9}};
  };
  const How how{.options = {.checkpoint = {.folder = folder, .resume = true}}};
  EXPECT_EQ(explored(type_of<Dial>(2), how).verdict, Verdict::Ok);
  EXPECT_THAT(error_of([&] { explored(type_of<Dial>(1), how); }), HasSubstr("another build"));
}

TEST_F(Checkpoint, AnyDamageIsRefusedAndNothingIsChanged) {
  const std::string command = "explore two-phase --participants 2 --resume";
  ASSERT_EQ(saving(command).code, 0);
  for (const std::string name : {"a folder/safety-0.states", "a folder/safety-0.manifest"}) {
    const std::string whole = text_in(scratch.path(name));
    for (std::size_t at = 0; at < whole.size(); at += 1 + at / 8) {
      std::string flipped = whole;
      flipped[at] ^= 1;
      for (const std::string& damaged : {flipped, whole.substr(0, at)}) {
        const std::string path = scratch.file(name, damaged);
        ASSERT_THAT(saving(command).err, HasSubstr(path + " is damaged")) << at;
        ASSERT_EQ(text_in(path), damaged);
      }
    }
    fs::remove(scratch.path(name));
    EXPECT_EQ(saving(command).code, 2);
    EXPECT_EQ(text_in(scratch.file(name, whole)), whole);
    EXPECT_EQ(saving(command).code, 0);
  }
}

TEST_F(Checkpoint, BadRequestsAreRefused) {
  EXPECT_THAT(tsafe("explore 2pc --resume").err, HasSubstr("requires --checkpoint"));
  EXPECT_EQ(saving("explore 2pc --checkpoint-every -1").code, 2);
  EXPECT_THAT(tsafe("explore 2pc --checkpoint", {scratch.file("plain", "")}).err,
              HasSubstr("cannot write there"));
}

}  // namespace
}  // namespace tsafe::test
