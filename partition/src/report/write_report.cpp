#include <string_view>

#include <kinplace/partition/report.hpp>

#include "partition/text/output_file.hpp"
#include "report/figures.hpp"
#include "report/page.hpp"
#include "score/lower_bound.hpp"

namespace kinplace {
namespace {

Score write_page(const std::filesystem::path& path, const Hierarchy& hierarchy,
                 const Machine& machine, const OldPlan* old, const Plan& plan,
                 const PlanOptions& options, std::string_view title) {
  // With the page around them, the figures stay under 5 MB.
  constexpr std::size_t most_bytes = 4'500'000;
  Score score = score_plan(hierarchy, machine, plan, options);
  if (score.balanced && !score.optimal && options.effort != Effort::best) {
    detail::score_lower_bound(hierarchy, machine, options, detail::report_steps, score);
  }
  detail::OutputFile file(path);
  file.write(detail::page_before_figures);
  file.write(
      detail::figures_of({hierarchy, machine, plan, options, score, title, old}, most_bytes));
  file.write(detail::page_after_figures);
  file.commit();
  return score;
}

}  // namespace

Score write_report(const std::filesystem::path& path, const Hierarchy& hierarchy,
                   const Machine& machine, const Plan& plan, const PlanOptions& options,
                   std::string_view title) {
  return write_page(path, hierarchy, machine, nullptr, plan, options, title);
}

Score write_report(const std::filesystem::path& path, const Hierarchy& hierarchy,
                   const Machine& machine, const OldPlan& old, const Plan& plan,
                   const PlanOptions& options, std::string_view title) {
  return write_page(path, hierarchy, machine, &old, plan, options, title);
}

}  // namespace kinplace
