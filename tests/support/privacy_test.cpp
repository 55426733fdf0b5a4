#include <filesystem>
#include <random>

#include "stepbench/support/privacy/hidden.hpp"
#include "stepbench/support/privacy/scrubber.hpp"
#include "stepbench/support/privacy/values.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench::privacy;

namespace {

std::string random_text(std::mt19937& random, std::string_view letters, std::size_t length) {
  std::string text;
  while (text.size() < length) text += letters[random() % letters.size()];
  return text;
}

}  // namespace

TEST_CASE("numbers and plain names stay as a parameter's value") {
  const std::string text =
      GENERATE("128", "1e-4", "resnet50", "cuda:0", "bf16", "AdamW", "rmsprop", "cache+prefetch",
               "(1, 2)", "sentence-transformers/all-MiniLM-L6-v2", "Qwen/Qwen2.5-0.5B-Instruct",
               "1x3x224x224", "distilbert-base-uncased-finetuned-sst-2-english",
               "input_ids=1x128;mask=1x128", "None", "AutoModelForCausalLM", "MobileNetV3Large",
               "ResNet50V2", "CPUExecutionProvider", "fp8_e4m3", "train[:10%]");
  CHECK(public_value("model", text) == text);
}

TEST_CASE("anything else is hidden, whatever the parameter is called") {
  const std::string text =
      GENERATE("https://example.org/a", "postgres://me:pw@db/x", "alice@example.org", "10.1.2.3",
               "db.corp.internal", "node17:29500", "correct horse battery staple", "s3cr3t!",
               "not-a-real-token", "sk-live-abcdefgh", "me:hunter2", "ключ");
  CHECK(is_hidden(public_value("model", text)));
}

TEST_CASE("a plain name is hidden under a key that names a secret or a person") {
  const std::string key = GENERATE("hf_token", "dbPassword", "API_KEY", "user", "master_addr");
  CHECK(is_hidden(public_value(key, "swordfish")));
  CHECK(public_value(key, "swordfish") != public_value(key, "swordfisk"));
}

TEST_CASE("sizes and ids stay although their keys mention tokens, but a numeric password goes") {
  CHECK(public_value("max_tokens", "32768") == "32768");
  CHECK(public_value("eos_token_id", "50256") == "50256");
  CHECK(public_value("key_dim", "1024") == "1024");
  CHECK(public_value("tokenizer", "gpt2") == "gpt2");
  CHECK(is_hidden(public_value("db_password", "482913")));
}

TEST_CASE("random tokens of the usual alphabets and lengths are hidden") {
  const std::string alphabet =
      GENERATE("0123456789abcdef", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "abcdefghijklmnopqrstuvwxyz",
               "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
               "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
  std::mt19937 random{15};
  int kept = 0;
  for (int i = 0; i < 2000; ++i) {
    const std::string token = random_text(random, alphabet, 24 + random() % 24);
    kept += public_value("model", token) == token ? 1 : 0;
  }
  CHECK(kept == 0);
}

TEST_CASE("a command line keeps its flags, and loses what may be secret") {
  const std::string line =
      public_arguments({"serve", "--epochs", "3", "--password=hunter22", "--api-key", "letmein",
                        "-p", "opensesame", "-pqwertyuiop", "lr=0.1", "TOKEN=abcdef", "--fp16"});
  CHECK(line == "serve --epochs 3 --password=" + hidden("hunter22") + " --api-key " +
                    hidden("letmein") + " -p " + hidden("opensesame") + " " +
                    hidden("-pqwertyuiop") + " lr=0.1 TOKEN=" + hidden("abcdef") + " --fp16");
  CHECK(Scrubber{}.message("bad login: hunter22") == "bad login: " + hidden("hunter22"));
}

TEST_CASE("paths are relative to the project or to their package, and others lose their folder") {
  const Scrubber scrubber;
  CHECK(scrubber.path("/opt/env/lib/python3.11/site-packages/torch/nn/init.py") ==
        "site-packages/torch/nn/init.py");
  CHECK(scrubber.path("/usr/lib/python3.11/json/decoder.py") == "python3.11/json/decoder.py");
  CHECK(scrubber.path((std::filesystem::current_path() / "a b/c.py").string()) == "a b/c.py");
  CHECK(scrubber.path("/home/alice/x/c.py") == hidden("/home/alice/x") + "/c.py");
  CHECK(is_hidden(scrubber.path("/home/alice")));
  CHECK(scrubber.name("/home/alice/c.py(12): step") == hidden("/home/alice") + "/c.py(12): step");
  CHECK(scrubber.message("no file '/data/alice/a'") == "no file '" + hidden("/data/alice") + "/a'");
}

TEST_CASE("the names of ops stay, although they look like paths or like tokens") {
  const std::string name =
      GENERATE("/encoder/layer.0/attention/MatMul", "/job:localhost/replica:0/device:GPU:0",
               "dense1/matmul", "sm80_xmma_gemm_f16f16_f32_tn_n_tilesize128x128x32", "a / b");
  CHECK(Scrubber{}.name(name) == name);
}

TEST_CASE("an error loses the secrets, people and places that it quotes") {
  const auto [message, secret] = GENERATE(table<std::string, std::string>({
      {"Command '['ssh', '--password', 'Tr0ub 4dor&3', '-v']' failed", "4dor"},
      {"cannot reach alice@gpu7:22", "gpu7"},
      {"HTTPSConnectionPool(host='mlflow', port=443)", "mlflow"},
      {"no route to db7.acme.internal.", "acme"},
      {"refused by 10.1.2.3", "10.1"},
      {"authentication failed for user \"alice\"", "alice"},
      {"bad settings {'password': 'hunter2!x'}", "hunter2"},
      {"no file '/fast/My Experiments/alice/shard.bin'", "alice"},
      {"no file ../../../../../../home/alice/z", "alice"},
      {"401 for hf_QmZx8Lk2Vb7Rt4Wn9Ys3", "QmZx"},
  }));
  CHECK_THAT(Scrubber{}.message(message), !MENTIONS(secret));
}

TEST_CASE("an error keeps the names of classes, ops and keys") {
  const std::string message = GENERATE(
      "Conv2DBackpropInput and FusedBatchNormV3 in XLMRobertaForSequenceClassification",
      "node '/model/layer1/Conv' on /job:localhost/replica:0, 3 /4", "KeyError: 'labels'",
      "Unexpected key 'fc.weight' in scipy.io", "max_tokens=4096, but the token is missing",
      "CUDNN_STATUS_EXECUTION_FAILED: cudaErrorIllegalAddress in x @ w");
  CHECK(Scrubber{}.message(message) == message);
}

TEST_CASE("a hidden word of a parameter leaves the names of ops alone") {
  CHECK(public_value("output_key", "linear") == "linear");
  CHECK(is_hidden(public_value("password", "linear")));
  CHECK(Scrubber{}.name("aten::linear") == "aten::linear");
}

TEST_CASE("scrubbing any text twice gives the same as once") {
  std::mt19937 random{15};
  const std::array pieces{"/",
                          "/",
                          "home",
                          "alice",
                          "..",
                          " ",
                          "://",
                          "=",
                          "token",
                          "'",
                          ":",
                          "x.py",
                          "site-packages",
                          "a8Fk2Lq9Zx7Bv3Nm",
                          "\xff",
                          "(",
                          "tmp"};
  const Scrubber scrubber;
  for (int i = 0; i < 5000; ++i) {
    std::string text;
    for (auto left = random() % 9; left > 0; --left) text += pieces[random() % pieces.size()];
    CAPTURE(text);
    const std::string once = scrubber.message(text);
    REQUIRE(scrubber.message(once) == once);
  }
}
