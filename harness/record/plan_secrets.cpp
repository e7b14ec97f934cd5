#include "harness/record/plan_secrets.h"

#include <nlohmann/json.hpp>

#include "harness/record/free_text.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

// A mark names a variable, or gives a place in the list that kPlanSecrets holds.
std::string mark_for(const std::string& key) {
  return "<withheld:" + key + ">";
}

class MarkReader {
 public:
  MarkReader() {
    const auto list = nlohmann::json::parse(variable(kPlanSecrets), nullptr, false);
    for (std::size_t i = 0; list.is_array() && i < list.size(); ++i) {
      if (list[i].is_string()) values_[std::to_string(i)] = list[i].get<std::string>();
    }
  }

  TextRewrite rewrite() {
    return [this](std::string_view text, std::string_view /*word_before*/) { return restored(text); };
  }
  bool has_missed_any() const { return has_missed_any_; }

 private:
  std::string restored(std::string_view marked) {
    std::string text(marked);
    for (const Strings& groups : mark_.groups_of_all(marked)) {
      const std::string value = variable(groups[0], values_);
      has_missed_any_ = has_missed_any_ || value.empty();
      text = replaced(std::move(text), mark_for(groups[0]), value.empty() ? kWithheld : value);
    }
    return text;
  }

  Regex mark_{mark_for("([^<>]+)")};
  Environment values_;
  bool has_missed_any_ = false;
};

}  // namespace

Secrets secrets_of(const Matrix& matrix) {
  Secrets secrets;
  secrets.add_arguments(matrix.launcher_arguments).add_arguments(matrix.wrapper);
  for (const StackSpec& stack : matrix.stacks) {
    secrets.add(stack.environment).add_arguments(stack.cxxflags).add_arguments(stack.ldflags);
    for (const Word& spec : stack.conda) secrets.add_arguments({spec.text});
  }
  return secrets;
}

void note_secrets(const Matrix& matrix, Plan& plan) {
  // The workers inherit the shell's secrets, and a plan must not change with a variable that it does not use.
  const Strings of_shell = Secrets(Command()).values();
  Strings values = secrets_of(matrix).values();
  std::erase_if(values, [&](const std::string& value) { return contains(of_shell, value); });
  for (Configuration& configuration : plan.configurations) configuration.launch.recipe.secret_values = values;
}

Secrets secrets_of(const Plan& plan) {
  Secrets secrets;
  for (const Configuration& configuration : plan.configurations)
    configuration.launch.recipe.add_secrets_to(secrets);
  return secrets;
}

std::string take_secrets(Plan& plan) {
  const Secrets secrets = secrets_of(plan);
  Strings list;
  const auto mark = [&](const Secret& secret) {
    if (variable(secret.name) == secret.value) return mark_for(secret.name);
    append_new(list, {secret.value});
    return mark_for(std::to_string(std::ranges::find(list, secret.value) - list.begin()));
  };
  const TextRewrite with_marks = [&](std::string_view text, std::string_view word_before) {
    return secrets.replaced_in(text, word_before, mark);
  };
  for (Configuration& configuration : plan.configurations) rewrite_free_text(configuration, with_marks);
  for (Job& job : plan.jobs) job.binary = with_marks(job.binary, "");
  return nlohmann::json(list).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

void put_back_secrets(WorkOrder& order) {
  MarkReader marks;
  rewrite_free_text(order.configuration, marks.rewrite());
  order.job.binary = marks.rewrite()(order.job.binary, "");
  if (marks.has_missed_any()) {
    throw InputError(test_name(order.configuration, order.job) +
                     " needs a secret, which is not saved with the plan; start it with `gamut run`, or with "
                     "`ctest` in the build folder");
  }
}

void put_back_known_secrets(Plan& plan) {
  MarkReader marks;
  for (Configuration& configuration : plan.configurations) rewrite_free_text(configuration, marks.rewrite());
  for (Job& job : plan.jobs) job.binary = marks.rewrite()(job.binary, "");
}

}  // namespace gamut
