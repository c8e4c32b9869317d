// Draws the findings as SVG, on logarithmic axes.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

#include "io/output/escape.hpp"
#include "latency/findings.hpp"

namespace weir::cli {
namespace {

constexpr double kWidth = 860;
constexpr double kHeight = 520;
constexpr double kLeft = 76;
constexpr double kRight = kWidth - 36;
constexpr double kTop = 116;
constexpr double kBottom = kHeight - 56;

// These stay distinct for the colour-blind.
constexpr std::string_view kEngineColour = "#0072b2";
constexpr std::string_view kRingColour = "#e69f00";
constexpr std::string_view kJitterColour = "#808080";

/// Both coordinates are logarithms to base 10.
struct Point {
  double x;
  double y;
};

struct Curve {
  std::string_view name;
  std::string_view colour;
  bool dashed = false;
  std::vector<Point> points{};
};

struct Tick {
  double x;
  std::string label;
};

struct Chart {
  std::string title;
  std::string_view x_title;
  std::vector<Tick> ticks{};  ///< The first and the last are the ends of the axis.
  std::vector<Curve> curves{};
};

double height_of(const Histogram& latencies, double fraction) {
  return std::log10(std::max(1.0, static_cast<double>(latencies.at(fraction))));
}

/// x counts the nines of the percentile. A curve ends where its samples do, at the maximum.
Chart by_percentile(const Measurement& measured) {
  constexpr double kStep = 0.02;
  Chart chart{"Latency at " + load_text(measured.load), "percentile"};
  double most_nines = 1;
  const auto add = [&](Curve curve, const Histogram& latencies) {
    const double nines = std::log10(static_cast<double>(latencies.count()));
    for (int step = 0; step * kStep < nines; ++step)
      curve.points.push_back({step * kStep, height_of(latencies, 1 - std::pow(10, -step * kStep))});
    curve.points.push_back({nines, height_of(latencies, 1)});
    chart.curves.push_back(curve);
    most_nines = std::max(most_nines, nines);
  };
  add({"weir", kEngineColour}, measured.engine);
  add({"bare ring", kRingColour}, measured.ring);
  add({"jitter", kJitterColour, true}, measured.jitter);

  chart.ticks = {{0, "0%"}, {std::log10(2.0), "50%"}};
  for (int nines = 1; nines < most_nines + 1; ++nines) {
    const double percent = 100 - std::pow(10, 2 - nines);
    chart.ticks.push_back(
        {static_cast<double>(nines), fmt::format("{:.{}f}%", percent, std::max(nines - 2, 0))});
  }
  return chart;
}

Chart by_rate(const std::vector<Measurement>& rates) {
  Chart chart{"Latency by rate", "events/s"};
  const auto add = [&](Curve curve, Histogram Measurement::*latencies, double fraction) {
    for (const Measurement& each : rates)
      curve.points.push_back({std::log10(each.load.rate), height_of(each.*latencies, fraction)});
    chart.curves.push_back(curve);
  };
  add({"weir p50", kEngineColour}, &Measurement::engine, 0.5);
  add({"weir p99", kEngineColour, true}, &Measurement::engine, 0.99);
  add({"bare ring p50", kRingColour}, &Measurement::ring, 0.5);
  add({"bare ring p99", kRingColour, true}, &Measurement::ring, 0.99);
  add({"jitter p99", kJitterColour, true}, &Measurement::jitter, 0.99);
  for (const Measurement& each : rates)
    chart.ticks.push_back({std::log10(each.load.rate), rate_text(each.load.rate)});
  return chart;
}

/// One line that fits the picture, and that XML can only take as text.
std::string caption(std::string text) {
  constexpr std::size_t kMostCharacters = 124;
  std::ranges::replace_if(
      text, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
             text.end());
  text = printable(text);
  for (const std::string_view not_in_xml : {"\uFFFE", "\uFFFF"}) {
    for (std::size_t at = 0; (at = text.find(not_in_xml, at)) != text.npos;)
      text.replace(at, not_in_xml.size(), "\uFFFD");
  }

  std::string xml;
  std::size_t characters = 0;
  for (const char c : text) {
    const bool starts_character = (static_cast<unsigned char>(c) & 0xC0U) != 0x80U;
    if (starts_character && ++characters > kMostCharacters) return xml + "...";
    xml += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  }
  return xml;
}

class Drawing {
 public:
  explicit Drawing(const Chart& chart) : chart_(chart) {
    for (const Curve& curve : chart.curves) {
      for (const Point& point : curve.points) {
        lowest_ = std::min(lowest_, static_cast<int>(point.y));
        highest_ = std::max(highest_, static_cast<int>(point.y) + 1);
      }
    }
  }

  [[nodiscard]] std::string svg(const std::string& query, const std::string& conditions) const {
    return fmt::format(
               R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}")"
               R"( font-family="sans-serif" font-size="12" fill="#333">)"
               "\n<title>{2}</title>\n"
               R"(<rect width="{0}" height="{1}" fill="white"/>)"
               "\n",
               kWidth, kHeight, chart_.title) +
           label(kMargin, 30, R"(font-size="17" font-weight="bold")", chart_.title) +
           label(kMargin, 52, "", caption(query)) + label(kMargin, 70, "", caption(conditions)) + axes() +
           curves() + "</svg>\n";
  }

 private:
  static constexpr double kMargin = 24;
  static constexpr std::string_view kCentred = R"(text-anchor="middle")";
  static constexpr std::string_view kGrid = R"(stroke="#e2e2e2")";

  static std::string label(double x, double y, std::string_view style, std::string_view xml) {
    return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, style, xml);
  }

  static std::string line(double x1, double y1, double x2, double y2, std::string_view style) {
    return fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" {}/>\n", x1, y1, x2, y2, style);
  }

  [[nodiscard]] double across(double x) const {
    const double first = chart_.ticks.front().x;
    return std::lerp(kLeft, kRight, (x - first) / (chart_.ticks.back().x - first));
  }
  [[nodiscard]] double up(double y) const {
    return std::lerp(kBottom, kTop, (y - lowest_) / (highest_ - lowest_));
  }

  [[nodiscard]] std::string axes() const {
    std::string svg = label((kLeft + kRight) / 2, kBottom + 40, kCentred, chart_.x_title);
    for (const Tick& tick : chart_.ticks) {
      const double x = across(tick.x);
      svg += line(x, kTop, x, kBottom, kGrid) + label(x, kBottom + 18, kCentred, tick.label);
    }
    for (int decade = lowest_; decade <= highest_; ++decade) {
      const double y = up(decade);
      svg += line(kLeft, y, kRight, y, kGrid) +
             label(kLeft - 8, y + 4, R"(text-anchor="end")", latency_text(std::pow(10, decade)));
    }
    return svg;
  }

  /// With their legend. The first curve is drawn last, so that it is on top.
  [[nodiscard]] std::string curves() const {
    constexpr double kLegendY = kTop - 20;
    constexpr double kLegendPitch = 140;
    std::string svg;
    double legend_x = kLeft;
    for (const Curve& curve : chart_.curves) {
      const std::string style =
          fmt::format(R"(fill="none" stroke="{}" stroke-width="2" stroke-linejoin="round"{})", curve.colour,
                      curve.dashed ? R"( stroke-dasharray="5 3")" : "");
      std::string points;
      for (const Point& point : curve.points)
        points += fmt::format("{:.1f},{:.1f} ", across(point.x), up(point.y));
      svg.insert(0, fmt::format("<polyline {} points=\"{}\"/>\n", style, points));
      svg += line(legend_x, kLegendY, legend_x + 24, kLegendY, style) +
             label(legend_x + 30, kLegendY + 4, "", curve.name);
      legend_x += kLegendPitch;
    }
    return svg;
  }

  const Chart& chart_;
  int lowest_ = std::numeric_limits<int>::max();
  int highest_ = 0;
};

}  // namespace

std::string as_svg(const Findings& findings) {
  const Experiment& experiment = findings.experiment;
  const Chart chart =
      findings.rates.size() == 1 ? by_percentile(findings.rates.front()) : by_rate(findings.rates);
  return Drawing(chart).svg(findings.query,
                            route_text(experiment) + "; " + experiment.tape.origin + "; " + cpu_model());
}

}  // namespace weir::cli
