// Scalars on text, and on the JSON that it holds.
#include "query/expression/kernels/json.hpp"
#include "query/expression/kernels/regexp.hpp"
#include "query/expression/kernels/text.hpp"
#include "query/expression/tables/tables.hpp"

namespace weir::detail::expr {
namespace {

using namespace kernels;

constexpr Signature kText{{Takes::text}, as_first};
constexpr Signature kTextSize{{Takes::text}, always<Type::integer>};
constexpr Signature kTextAndCharacters{{Takes::text}, as_first, 1, 2};
constexpr Signature kTextAndSpan{{Takes::text, Takes::whole}, as_first, 2, 3};
constexpr Signature kTextAndPart{{Takes::text}, always<Type::boolean>, 2};
constexpr Signature kTextAndPattern{{Takes::text}, always<Type::boolean>, 2, 3};

template <Ends kEnds>
constexpr auto& kTrim = kKernels<trim_spaces<kEnds>, trim<kEnds>>;

constexpr Scalar kTextFunctions[] = {
    {"lower", kText, kKernels<to_lower>},
    {"upper", kText, kKernels<to_upper>},
    {"length", kTextSize, kKernels<character_count>},
    {"len", kTextSize, kKernels<json_length>},
    {"substring", kTextAndSpan, kKernels<substring_to_end, substring>},
    {"substr", kTextAndSpan, kKernels<substring_to_end, substring>},
    {"trim", kTextAndCharacters, kTrim<Ends::both>},
    {"ltrim", kTextAndCharacters, kTrim<Ends::left>},
    {"rtrim", kTextAndCharacters, kTrim<Ends::right>},
    {"replace", {{Takes::text}, as_first, 3}, kKernels<replace>},
    {"split_part", {{Takes::text, Takes::text, Takes::whole}, as_first, 3}, kKernels<split_part>},
    {"starts_with", kTextAndPart, kKernels<starts_with>},
    {"ends_with", kTextAndPart, kKernels<ends_with>},
    {"contains", kTextAndPart, kKernels<kernels::contains>},
    {"regexp_matches", kTextAndPattern, kKernels<regexp_matches>, Code::call, compile_for_matches},
    {"regexp_extract",
     {{Takes::text, Takes::text, Takes::whole, Takes::text}, as_first, 2, 4},
     kKernels<regexp_extract>,
     Code::call,
     compile_for_extract},
    {"regexp_replace",
     {{Takes::text}, as_first, 3, 4},
     kKernels<regexp_replace>,
     Code::call,
     compile_for_replace},
};

constexpr Scalar kTextOperators[] = {
    {"||", {{Takes::text}, as_first, 2}, kKernels<join>},
    {"like", kTextAndPattern, kKernels<like, like_with_escape>},
    {"ilike", kTextAndPattern, kKernels<ilike, ilike_with_escape>, Code::call,
     [](Expression& /*call*/) { load_letter_cases(); }},
    {"element", {{Takes::text, Takes::whole}, as_first, 2}, kKernels<json_element>},
    {"member", {{Takes::text}, as_first, 2}, kKernels<json_member>},
};

}  // namespace

constinit const ScalarFamily kTextScalars{kTextFunctions, kTextOperators};

}  // namespace weir::detail::expr
