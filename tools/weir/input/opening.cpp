// Opens each planned input, and merges them.
#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "console.hpp"
#include "input/bare_names.hpp"
#include "input/binary_formats.hpp"
#include "input/clock.hpp"
#include "input/input.hpp"
#include "io/capture/capture_source.hpp"
#include "io/source/message_stream.hpp"
#include "io/source/named_inputs.hpp"
#include "io/source/quiet_pipe.hpp"
#include "query/parse/diagnostics.hpp"
#include "signals.hpp"
#include "stream/adapter.hpp"
#include "stream/binding.hpp"

namespace weir::cli {
namespace {

class Opener {
 public:
  Opener(const Arguments& arguments, InputPlan plan, const InputNeeds& needs)
      : input_{arguments, Settings(arguments)}, plan_(std::move(plan)), needs_(needs) {
    std::vector<NamedInput> names;
    names.reserve(plan_.inputs.size());
    for (const PlannedInput& planned : plan_.inputs)
      names.push_back({.name = planned.name, .is_lookup = planned.is_lookup});
    choice_ = choice_among(names);
    input_.query = outline_for(choice_.name);
    merge_ = {input_.settings.idle, input_.settings.max_jump, plan_.pipes};
  }

  Input open() && {
    if (input_.settings.system_time && input_.query.eager_period) {
      // A feed that never speaks is just what such a window is to report.
      await_first_rows(*input_.query.eager_period - (system_time() - plan_.started),
                       std::chrono::steady_clock::now());
    } else if (merge_.idle && !is_alone()) {
      await_first_rows(*merge_.idle, std::nullopt);
    }
    open_parts();
    input_.recall(*recorded_);
    if (!keeps_recorded_order()) plan_.order.reset();
    input_.source = is_alone() && !plan_.order ? std::move(sources_.front().source) : merge();
    // A clock of the query's that names no column is for the planner to report, with a caret under it.
    if (!clock_of(input_.query) || input_.source->info().has_clock) add_limits();
    return std::move(input_);
  }

 private:
  [[nodiscard]] bool is_alone() const noexcept { return plan_.inputs.size() == 1; }

  [[nodiscard]] QueryOutline outline_for(const std::string& name) const {
    if (!needs_.knows_amounts || (is_alone() && name.empty())) return needs_.query;
    return outline_query(needs_.query_text, {name, choice_.streams, choice_.lookups});
  }

  /// The merge puts the input's name before a column that is to be wider.
  [[nodiscard]] std::vector<Column> widened_in(const PlannedInput& planned) const {
    std::vector<Column> own = is_alone() ? needs_.widened : std::vector<Column>{};
    const std::string prefix = qualified_name(planned.name, "");
    for (const Column& column : needs_.widened) {
      if (column.name.starts_with(prefix)) own.push_back({column.name.substr(prefix.size()), column.type});
    }
    return own;
  }

  [[nodiscard]] SourceOptions options_for(const PlannedInput& planned, const Settings& settings,
                                          const QueryOutline& query) const {
    SourceOptions options = settings.source;
    options.shares_schema = needs_.is_among_others || !is_alone() || plan_.recorded_inputs > 0;
    options.shares_schema &= !planned.has_own_schema;
    ask_for_columns(query, options);
    if (needs_.knows_amounts) options.amounts = query.amounts;
    if (!planned.is_lookup) {
      options.time_hint = query.timestamp_hint;
      options.hint_keeps_type = query.hint_is_cast;
      options.guess_time_column = needs_.guess_time_column && !settings.system_time;
      choose_clock(options, settings, query);
      const bool may_sort =
          settings.reorders || (planned.files.front().read_memory && input_.arguments.sorts_tables);
      if (may_sort && !settings.system_time && !options.time_column && query.expects_order)
        options.time_column = query.timestamp_hint;
    }
    for (const auto& name : {options.time_column, settings.id}) {
      if (name && std::ranges::count(options.named, *name) == 0) options.named.push_back(*name);
    }
    options.retractions = settings.id.has_value();
    options.widened = widened_in(planned);
    if (const auto earlier = needs_.earlier.find(planned.name); earlier != needs_.earlier.end())
      options.earlier = earlier->second;
    options.scan_whole = needs_.scan_whole || needs_.records || planned.is_lookup;
    options.keeps_spelling = needs_.records;
    options.query = needs_.query_text;
    options.every_column = query.selects_all;
    options.interrupt_fd = signal_descriptor();
    options.open_binary = open_binary;
    options.merge = merge_;
    // Spinning workers have taken the CPUs that a parser would use.
    if (settings.engine.wait == Wait::spin && settings.engine.workers > 0) options.parse_threads = 0;
    // Shared, since the source may keep its options, and so this function, for as long as it lives.
    options.open_capture = capture_opener([recorded = recorded_](const CaptureHeader& header) {
      recorded->insert(header.settings.begin(), header.settings.end());
    });
    return options;
  }

  /// A pipe's types are best told from its rows, so the wait for them begins only once some stream has one,
  /// unless `first_came` is given.
  void await_first_rows(Time idle, std::optional<Deadline> first_came) {
    using std::chrono::steady_clock;
    constexpr std::chrono::milliseconds kTurn{5};
    for (const PlannedInput& planned : plan_.inputs) {
      if (planned.is_lookup) continue;
      if (planned.files.size() == 1 && planned.files.front().live && !planned.files.front().has_opening() &&
          !planned.files.front().messages && !planned.recorded_number) {
        watches_.try_emplace(planned.name, planned.files.front(),
                             options_for(planned, Settings(planned.arguments), outline_for(planned.name)));
      } else {
        first_came = steady_clock::now();
      }
    }
    for (bool all_came = false; !all_came;) {
      if (first_came && steady_clock::now() - *first_came >= std::chrono::nanoseconds{idle}) return;
      all_came = true;
      for (auto& [name, watch] : watches_) {
        const bool came = watch.has_come(steady_clock::now() + kTurn);
        if (came && !first_came) first_came = steady_clock::now();
        all_came &= came;
      }
    }
  }

  /// Of a bare name in a join, the query does not say which input has it. One that no input shows at first
  /// may be a key further down a JSON file, or else belongs to an input that has shown no columns at all.
  void open_parts() {
    sources_.resize(plan_.inputs.size());
    std::vector<std::size_t> silent;
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const PlannedInput& planned = plan_.inputs[i];
      const auto watch = watches_.find(planned.name);
      const bool is_silent = watch != watches_.end() && !watch->second.has_come(kNoWait);
      is_silent ? silent.push_back(i) : open_part(i, {});
    }
    for (const bool blank : {false, true}) {
      for (std::size_t i = 0; i < sources_.size() && !is_alone(); ++i) {
        if (!sources_[i].source) continue;
        const SourceInfo& info = sources_[i].source->info();
        const bool may_have_more = blank ? info.is_blank : has_open_columns(info.format) && !info.is_blank;
        // Opening a topic only looks at its messages.
        const auto can_reopen = [](const StoredInput& file) { return !file.live || file.messages; };
        if (!may_have_more || !std::ranges::all_of(plan_.inputs[i].files, can_reopen)) continue;
        if (const auto names = unclaimed_names(i); !names.empty()) open_part(i, names);
      }
    }
    for (const std::size_t i : silent) open_part(i, unclaimed_names(i));
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const PlannedInput& planned = plan_.inputs[i];
      input_.parts.push_back(
          {planned.name, planned.is_lookup, Settings(planned.arguments), sources_[i].source.get()});
      for (const StoredInput& file : planned.files) {
        if (file.messages)
          input_.most_partitions = std::max(input_.most_partitions, file.messages->partition() + 1);
      }
    }
  }

  /// The bare names that input `index` may have, and that no input is known to have.
  [[nodiscard]] std::vector<std::string> unclaimed_names(std::size_t index) const {
    std::vector<std::string> names;
    if (!needs_.knows_amounts) return names;
    for (const BareName& name : bare_names(needs_.query_text, choice_.lookups)) {
      bool may_be_its = false;
      bool is_claimed = std::ranges::count(names, name.column) > 0;
      for (const std::string& stream : name.streams) {
        const std::size_t other = find_stream(plan_, stream).value();
        may_be_its |= other == index;
        const Source* source = sources_[other].source.get();
        is_claimed |= find_column(source != nullptr ? source->info().columns
                                                    : Settings(plan_.inputs[other].arguments).source.schema,
                                  name.column)
                          .has_value();
      }
      if (may_be_its && !is_claimed) names.push_back(name.column);
    }
    return names;
  }

  void open_part(std::size_t index, const std::vector<std::string>& more_names) {
    const PlannedInput& planned = plan_.inputs[index];
    try {
      const Settings settings(planned.arguments);
      QueryOutline query = outline_for(planned.name);
      query.columns.insert(query.columns.end(), more_names.begin(), more_names.end());
      const SourceOptions options = options_for(planned, settings, query);
      auto watch = watches_.extract(planned.name);
      std::unique_ptr<Source> source =
          watch ? std::move(watch.mapped()).open(options) : open_stored(planned.files, options);
      const SourceInfo& info = source->info();
      if (!info.has_clock &&
          std::ranges::any_of(std::span(planned.files).first(planned.files.size() - 1),
                              [](const StoredInput& file) { return file.log != nullptr; })) {
        throw OptionError(
            "--follow: files with no column of times are read in turn, so the first would never end; name "
            "that column with --time COL");
      }
      if (settings.system_time) {
        source = add_system_clock(std::move(source), query, was_on_system_clock(), plan_.started);
      } else if (settings.source.time_column && !info.time_column) {
        for (const std::string& note : info.notes) console::note(note);
        static_cast<void>(
            require_column(info, options.time_column.value_or(*settings.source.time_column), "--time"));
      } else if (options.time_of_day && info.time_column && !info.time_of_day &&
                 info.columns[*info.time_column].name.find(',') == std::string::npos) {
        throw OptionError(
            "a time in two columns can be read only from text, and from a capture of text; "
            "weir run 'select * from T' FILE gives that, for a file or a pipe");
      } else if (options.time_column && !info.time_column && !is_alone()) {
        static_cast<void>(require_column(info, *options.time_column, "the query's time"));
      }
      const bool reorders = settings.reorders || (info.needs_sorting && input_.arguments.sorts_tables);
      if (reorders && !settings.system_time && !planned.is_lookup)
        source = add_reorder(std::move(source), settings, options);
      sources_[index] = {planned.name, planned.is_lookup, std::move(source)};
    } catch (const OptionError& error) {
      if (planned.name.empty()) throw;
      throw OptionError(planned.name + ": " + error.what() + "\n  (--set " + planned.name +
                        ".OPTION=VALUE gives this input its own value of an option)");
    }
  }

  [[nodiscard]] bool was_on_system_clock() const {
    const auto time = recorded_->find("time");
    return time != recorded_->end() && time->second == "system";
  }

  /// On other clocks, or with other streams, the source would have been merged in another order. And the
  /// order is that of records, which says nothing of their elements.
  [[nodiscard]] bool keeps_recorded_order() const {
    for (std::size_t i = 0; i < plan_.inputs.size(); ++i) {
      if (!outline_for(plan_.inputs[i].name).unnestings.empty()) return false;
      if (plan_.inputs[i].is_lookup) continue;
      if (input_.parts[i].settings.reorders) return false;
      const CaptureHeader& then = plan_.inputs[i].recorded;
      const SourceInfo& now = input_.parts[i].source->info();
      if (!plan_.inputs[i].recorded_number || now.has_clock != then.has_clock) return false;
      if (input_.parts[i].settings.system_time) {
        if (!was_on_system_clock()) return false;
      } else if (now.time_column != (then.time_column
                                         ? find_column(now.columns, then.columns[*then.time_column].name)
                                         : std::nullopt)) {
        return false;
      }
    }
    return true;
  }

  void require_one_clock() const {
    const auto stream_with = [this](bool has_clock) {
      return std::ranges::find_if(input_.parts, [has_clock](const InputPart& part) {
        return !part.is_lookup && part.source->info().has_clock == has_clock;
      });
    };
    const auto timed = stream_with(true);
    const auto untimed = stream_with(false);
    if (timed == input_.parts.end() || untimed == input_.parts.end()) return;
    const auto called = [](const InputPart& part) { return part.name.empty() ? "the FILE" : part.name; };
    throw OptionError("inputs are merged by time, which " + called(*timed) + " has and " + called(*untimed) +
                      " lacks: name its column of times with " +
                      (untimed->name.empty() ? "--time COL" : "--set " + untimed->name + ".time=COL"));
  }

  void require_shared_schema() const {
    for (const Column& declared : input_.settings.source.schema) {
      const auto has_it = [&](const InputPart& part) {
        return find_column(part.source->info().columns, declared.name).has_value();
      };
      const auto is_of_elements = [&](const InputPart& part) {
        const std::vector<Unnesting> unnestings = outline_for(part.name).unnestings;
        return owner_of(columns_meant_by(declared.name, unnestings).front(), unnestings) != nullptr;
      };
      if (std::ranges::any_of(input_.parts, is_of_elements)) continue;
      if (plan_.recorded_inputs == 0 && std::ranges::none_of(input_.parts, has_it) &&
          std::ranges::none_of(input_.parts, [](const InputPart& part) {
            return has_open_columns(part.source->info().format);
          }))
        throw OptionError("--schema: no input has a column " + in_quotes(declared.name));
    }
  }

  std::unique_ptr<Source> merge() {
    if (input_.settings.id) throw OptionError("--id retracts the events of one input, and here are several");
    require_one_clock();
    require_shared_schema();
    // A row that has yet to come will be later than all that have.
    const auto is_stamped = [](const InputPart& part) { return part.is_lookup || part.settings.system_time; };
    if (std::ranges::all_of(input_.parts, is_stamped)) merge_.idle = 0;
    if (!plan_.order) return merge_inputs(std::move(sources_), merge_);

    SourceOptions options;
    options.open_capture = capture_opener();
    options.parse_threads = 0;
    RecordedOrder order{open_stored({&*plan_.order, 1}, options), {}};
    order.inputs.resize(plan_.recorded_inputs);
    for (std::size_t i = 0; i < plan_.inputs.size(); ++i) {
      if (const auto number = plan_.inputs[i].recorded_number) order.inputs[*number] = i;
    }
    return merge_inputs(std::move(sources_), merge_, std::move(order));
  }

  void add_limits() {
    const Settings& settings = input_.settings;
    if (settings.idle) input_.require_clock("--idle");
    if (settings.max_jump) {
      input_.require_clock("--max-jump");
      input_.source = with_jump_limit(std::move(input_.source), *settings.max_jump, "--max-jump");
    }
    if (settings.speed) {
      input_.require_clock("--speed");
      input_.source = with_pace(std::move(input_.source), *settings.speed, [](Deadline deadline) {
        sleep_until(deadline);
        return caught_signal() == 0;
      });
    }
  }

  Input input_;
  InputPlan plan_;
  const InputNeeds& needs_;
  InputChoice choice_;
  MergeRules merge_;
  std::map<std::string, FirstRowWatch> watches_;
  std::vector<NamedSource> sources_;
  std::shared_ptr<CaptureHeader::Settings> recorded_ = std::make_shared<CaptureHeader::Settings>();
};

}  // namespace

Input open_input(const Arguments& arguments, InputPlan plan, const InputNeeds& needs) {
  return Opener(arguments, std::move(plan), needs).open();
}

Input open_input(const Arguments& arguments, const InputNeeds& needs) {
  Deadline patience = kForever;
  if (const auto period = needs.query.eager_period; period && arguments.find("time") == "system") {
    const Deadline now = std::chrono::steady_clock::now();
    patience = now + std::min<Deadline::duration>(std::chrono::nanoseconds{*period}, kForever - now);
  }
  InputPlan plan =
      plan_inputs(arguments, needs.query.streams, needs.prepare_file, needs.only_partition, patience);
  return open_input(arguments, std::move(plan), needs);
}

}  // namespace weir::cli
