#include "io/json/json_framing.hpp"

namespace weir::detail {
namespace {

class LineCutter final : public RecordCutter {
 public:
  std::size_t cut(std::string_view text) override {
    const std::size_t last = text.substr(resume_).rfind('\n');
    const std::size_t whole = last == std::string_view::npos ? 0 : resume_ + last + 1;
    resume_ = text.size() - whole;
    return whole;
  }

  [[nodiscard]] bool is_whole(std::string_view text) const override {
    JsonNesting nesting;
    for (const char c : text) nesting.take(c);
    return trimmed(text).ends_with('}') && !nesting.in_record();
  }

 private:
  std::size_t resume_ = 0;
};

class ObjectCutter final : public RecordCutter {
 public:
  std::size_t cut(std::string_view text) override {
    std::size_t whole = 0;
    for (std::size_t i = resume_; i < text.size(); ++i) {
      nesting_.take(text[i]);
      if (!nesting_.in_record()) whole = i + 1;
    }
    resume_ = text.size() - whole;
    return whole;
  }

  [[nodiscard]] std::string_view unfinished() const override {
    return nesting_.in_array() ? "the JSON array is cut short" : "";
  }

 private:
  JsonNesting nesting_;
  std::size_t resume_ = 0;
};

}  // namespace

bool JsonNesting::take(char c) noexcept {
  if (in_string_) {
    // No string holds a line feed, so a lost quote does not turn the rest of the input inside out.
    in_string_ = c != '\n' && (after_backslash_ || c != '"');
    after_backslash_ = !after_backslash_ && c == '\\';
    return true;
  }
  if (depth_ == 0) {
    if (c == '[' || c == ']') in_array_ = c == '[';
    const bool separates = c == '[' || c == ']' || c == ',' || (in_word_ ? c == '\n' : is_space(c));
    in_word_ = !separates && (in_word_ || (c != '{' && c != '"'));
    if (separates || in_word_) return in_word_;
  }
  if (c == '"') in_string_ = true;
  if (c == '{') ++depth_;
  if (c == '}') --depth_;
  return true;
}

JsonFraming detect_json_framing(std::string_view opening) {
  opening = trimmed(opening);
  const std::size_t end = opening.find('\n');
  const std::string_view first_line = trimmed(opening.substr(0, end));
  if (first_line.starts_with('[')) {
    const std::string_view inside = trimmed(opening.substr(1));
    return inside.empty() || inside.front() == '{' || inside.front() == ']' ? JsonFraming::objects
                                                                            : JsonFraming::lines;
  }
  const bool continues = first_line.starts_with('{') && !first_line.ends_with('}') &&
                         end != std::string_view::npos && trimmed(opening.substr(end)).starts_with('"');
  return first_line == "{" || continues ? JsonFraming::objects : JsonFraming::lines;
}

std::unique_ptr<RecordCutter> make_json_cutter(JsonFraming framing) {
  if (framing != JsonFraming::objects) return std::make_unique<LineCutter>();
  return std::make_unique<ObjectCutter>();
}

}  // namespace weir::detail
