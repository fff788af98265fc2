//! The words that carry a rule's force: negation, obligation, bounds, conditions, opposites and units.
//!
//! Entries are separated by spaces, and `_` joins the words of a phrase. English is covered in depth; for some other
//! languages, only negation is.

use super::Bound;
use super::Duty;
use super::Negation;
use super::Order;
use super::Role;

pub const ROLES: &[(Role, &str)] = &[
    (Role::Negation(Negation::Plain), "not no never none nobody nothing nowhere neither cannot cant dont doesnt didnt isnt arent \
        wasnt werent wont wouldnt shouldnt mustnt couldnt hasnt havent hadnt neednt no_longer no_one under_no_circumstances \
        forbidden forbid forbids prohibited banned disallowed off_limits nicht kein keine keinen nie niemals jamais pas aucun \
        nunca jamas nao niet nooit geen не нет нельзя никогда"),
    (Role::Negation(Negation::Implied), "without avoid avoids avoiding instead_of rather_than instead non nor miss misses left_out leave_out leaves_out are_out is_out \
        unable lacks lack lacking refuse \
        refuses prevent prevents stop stops stopped skip skips skipped ignore ignores ignored alone out_of away off free \
        omit omits exclude excludes excluded reject rejects rejected fail fails failed missing absent zero hardly rarely \
        seldom impossible useless pointless wrong broken disabled deprecated retired dropped as_opposed_to hidden \
        hide hides dislike dislikes hates little few one_way barely unlike shy clear_of blocked blocks ban bans"),
    (Role::Duty(Duty::Must), "must always shall have_to has_to had_to need_to needs_to need needs required require requires \
        mandatory essential make_sure be_sure ensure obligatory compulsory without_exception without_fail no_exceptions \
        non_negotiable not_optional every_time necessary"),
    (Role::Duty(Duty::Should), "should ought supposed_to expected_to meant_to"),
    (Role::Duty(Duty::Hedged), "ideally preferably prefer prefers preferred preference would_rather id_rather wed_rather hed_rather shed_rather \
        theyd_rather really_rather much_rather frowned_upon benefit_from benefits_from where_convenient \
        where_you_can if_time_allows wise worthwhile nicer nice welcome not_required would_benefit helpful desirable recommended recommend suggested suggest \
        optional optionally consider try_to try_not aim_to \
        if_possible where_possible when_possible whenever_possible if_you_can where_practical when_practical if_convenient \
        when_convenient where_feasible if_you_like if_you_want invited encouraged discouraged advisable advised nice_to_have \
        good_idea best_to best_avoided feel_free might_want may_want"),
    (Role::Duty(Duty::Usual), "usually usual generally normally typically typical often sometimes occasionally occasional every_so_often now_and_then from_time_to_time \
        for_the_most_part most_things mainly largely mostly frequent \
        frequently commonly probably perhaps maybe likely tend_to tends_to most_of_the_time more_often_than_not in_general \
        as_a_rule nearly_always almost_always by_default all_the_time all_of_the_time"),
    (Role::Duty(Duty::May), "may can could might allowed permitted able fine ok okay possible"),
    (Role::Bound(Bound::AtLeast), "at_least minimum min no_less_than no_fewer_than not_less_than no_earlier_than no_sooner_than \
        no_lower_than no_shorter_than no_smaller_than floor"),
    (Role::Bound(Bound::AtMost), "at_most up_to maximum max no_more_than not_more_than no_later_than no_longer_than \
        no_larger_than no_higher_than no_bigger_than no_greater_than no_older_than within cap caps capped limit limits limited ceiling"),
    (Role::Bound(Bound::Above), "more_than greater_than larger_than bigger_than longer_than higher_than older_than later_than \
        slower_than over above beyond past exceed exceeds exceeded exceeding upwards_of"),
    (Role::Bound(Bound::Below), "less_than fewer_than smaller_than shorter_than lower_than younger_than earlier_than \
        faster_than under below beneath"),
    (Role::TrailingBound(Bound::AtLeast), "or_more or_later or_newer or_higher or_above or_greater or_longer or_larger and_up \
        and_above and_later and_newer onwards onward"),
    (Role::TrailingBound(Bound::AtMost), "or_less or_fewer or_lower or_below or_earlier or_older or_shorter or_smaller and_below \
        and_under and_earlier and_older tops"),
    (Role::Condition, "if when whenever while provided providing as_long_as so_long_as in_case during once assuming where"),
    (Role::Exception, "unless except exception until till apart_from other_than excluding barring aside_from"),
    (Role::Only, "only solely exclusively"),
    (Role::Order(Order::Before), "before prior_to ahead_of overrides priority_over precedence_over wins_over beats"),
    (Role::Then, "then followed_by after_that after_which"),
    (Role::Order(Order::After), "after"),
    (Role::Break, "but because so since whereas although though otherwise which whose therefore however"),
    (Role::And, "and or plus"),
    (Role::Filler, "without_any_trouble without_trouble without_issue without_problems no_problem apart_from_that \
        other_than_that \
        in_case_anyone in_case_you once_and_for_all trial_and_error not_a_lot a_couple_of a_while \
        only_just before_anything_else no_particular to_be_honest these_days at_this_point a_number_of a_few \
        done youve despite from_start_to_finish somewhat fairly truly honestly frankly anyway essentially straight_away not_only no_matter whether_or_not or_not if_you_are_wondering as_well_as in_order_to keep_in_mind \
        keeping_in_mind bear_in_mind at_the_moment right_now at_present for_the_record for_what_its_worth by_the_way \
        as_a_reminder of_course in_other_words it_turns_out turned_out turns_out give_or_take in_total at_all the_hard_way \
        do_not_forget dont_forget never_forget for_future_reference going_forward as_far_as in_fact for_example \
        actually also basically currently essentially ever even just really simply very quite rather pretty please note \
        noting worth important remember reminder thing things something anything everything stuff way ways there here \
        already still again now too well all each every both other another one ones own same get gets got getting go goes \
        going gone went make makes made making use uses used using like about around roughly approximately whole entire \
        finally eventually obviously clearly fyi nb eg ie etc via per onto upon through across out up down back anyone \
        anybody everyone everybody someone somebody people person want wants know knows think tends yes kind sort lot \
        bit much many more most itself themselves ourselves yourself its thats theres weve youre youll well ive im were \
        whatever whichever means mean meaning happen happens happened put puts take takes took taken come comes came \
        let lets say says said called named known point case fact reason place time times"),
];

/// The first of each group stands for the rest.
pub const SYNONYMS: &str = "delete remove erase purge wipe drop|database db|production prod|development dev|config configuration \
    configure setting|repository repo|directory folder dir|document doc documentation|application app|environment env|\
    dependency dep|authentication auth authenticate|run ran execute|write wrote written|build built rebuilt|\
    send sent|hold held|break broke broken|choose chose chosen pick|find found|lose lost|leave left|begin began start startup launch|\
    big large huge|small tiny little|fast quick quickly|change edit modify alter touch|check verify confirm validate|ask tell told ping \
    notify contact|manual manually hand|automatic automatically auto|error failure fail|show shown display|buy bought|approve approval \
    signoff|own owner ownership|live reside sit located|keep kept retain retention store save persist|create generate|end finish complete|problem issue|\
    second sec|minute|hour hourly hr|day daily|night nightly overnight|week weekly|month monthly|year yearly annual annually|\
    kubernetes k8s|postgres postgresql|message msg|information info|parameter param|specification spec|administrator admin|\
    undo undone|freeze frozen|noise noisy|sign signature signed|grow grew grown|give gave given|see saw seen|pay paid|\
    tell told|throw threw thrown|catch caught|bring brought|spend spent|speak spoke|hide hid hidden|forget forgot forgotten|draw drew drawn|\
    short brief|long lengthy|behind lag|reject refuse decline|reply respond response|fix repair|help assist|\
    start startup|immediately instantly|search look lookup|happen occur|try attempt|machine host box";

/// Within a group, the sides exclude each other. Words on one side, joined by `/`, agree.
pub const OPPOSITES: &[&str] = &[
    "enable disable", "allow/accept deny/reject/block/refuse", "include exclude", "true false", "synchronous/sync asynchronous/async",
    "ascending descending", "first last", "public private/internal", "oldest newest/latest", "older newer", "greater lesser", "red green blue amber/yellow/orange", "best worst", "cheaper dearer", "increase/raise decrease/reduce/lower",
    "add delete", "open close", "safe unsafe", "lock unlock", "big small", "fast slow", "high/highest low/lowest", "inside outside",
    "manual automatic", "pass/succeed fail", "encrypted unencrypted/plaintext", "mutable immutable", "sensitive insensitive",
    "uppercase lowercase", "upstream downstream", "inbound/incoming outbound/outgoing", "online offline", "local remote",
    "supported unsupported", "inclusive exclusive", "client server", "frontend backend", "primary replica", "read write",
    "early/earlier late/later", "longer shorter", "top bottom", "stateful stateless", "signed unsigned", "visible hidden",
    "parallel/concurrent serial/sequential", "weekday weekend", "second minute hour day/night week month quarter year",
    "monday tuesday wednesday thursday friday saturday sunday",
];

/// Groups whose members tell two otherwise equal facts apart, as headings or within the text.
pub const SETTINGS: &[&str] = &[
    "production staging development test/qa sandbox preview local ci", "ios android web desktop", "linux macos/mac windows", "eu us apac",
];

/// The first of each group is the unit's name.
pub const UNITS: &str = "ns nanosecond|µs us μs microsecond|ms msec millisecond|s sec second|min minute mins|h hr hour|d day|\
    week wk w|month mo|year yr y|B byte|bit|KB kb kilobyte|MB mb megabyte meg|GB gb gigabyte gig|TB tb terabyte|KiB kib|MiB mib mi|\
    GiB gib gi|% percent pct|Hz hz hertz|kHz khz|MHz mhz|GHz ghz|px pixel|rem|pt|dp|mm millimetre millimeter|cm|m metre meter|km|\
    g gram|kg kilogram|mg|V v volt|mV mv|mA ma milliamp|µA ua μa microamp|mAh mah|kbps kbit|Mbps mbps Mbit mbit Mb|Gbps gbps Gbit gbit Gb|fps|rps qps|rpm|dB db|\
    °C celsius|°F fahrenheit|$ usd dollar|€ eur euro|£ gbp pound|cent|am|pm";

pub const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
    seventeen eighteen nineteen twenty";
pub const OTHER_NUMBERS: &[(&str, u32)] = &[
    ("twice", 2), ("thrice", 3), ("dozen", 12), ("thirty", 30), ("forty", 40), ("fifty", 50), ("sixty", 60), ("seventy", 70),
    ("eighty", 80), ("ninety", 90), ("hundred", 100),
];

/// Negation in scripts without spaces.
pub const UNSPACED_NEGATIONS: [&str; 12] = ["不", "没", "沒", "禁止", "勿", "别", "ない", "ません", "ไม่", "ห้าม", "않", "금지"];

/// Words that claim proof, and so need their evidence.
pub const PROOF: [&str; 5] = ["verified", "measured", "proven", "confirmed", "100%"];

/// A sentence that has one of these, and no value or rule, speaks of the note and not of its subject.
pub const ASIDES: &[&str] = &[
    "here is", "here's", "here are", "a few things", "some things", "some notes", "a few notes", "for the record", "for reference",
    "this note", "these notes", "this file", "as follows", "the following", "summarise", "summarize", "worth knowing",
    "to keep in mind", "writing it down", "writing this down", "written down",
];

/// The implied negations that are as firm as "not".
pub const FIRM_NEGATIONS: &[&str] = &["without", "avoid"];
pub const NEGATIVE_PREFIXES: [&str; 7] = ["un", "in", "im", "il", "ir", "dis", "non"];
/// How the words start that say that something is not so, or does not happen.
pub const NEGATING_STEMS: [&str; 20] = [
    "lack", "prevent", "refus", "reject", "deny", "deni", "fail", "omit", "exclud", "absen", "missing", "avoid", "block", "prohibit",
    "forbid", "stop", "skip", "ignor", "oppos", "unable",
];
/// Conditions that as often only say when or where.
pub const WEAK_CONDITIONS: &[&str] = &["once", "while", "where"];
/// A clause that opens a sentence with one of these limits it, as "For releases," does.
pub const LIMITING_OPENERS: [&str; 3] = ["For", "On", "In"];
/// The word after one of these names a tool.
pub const BEFORE_TOOL: [&str; 3] = ["use", "uses", "via"];
/// The word before one of these names a person or a team.
pub const ROLE_VERBS: [&str; 8] = ["owns", "leads", "maintains", "handles", "manages", "reviews", "runs", "approves"];

/// Verbs and nouns that only tie a subject to its value, so that swapping one for another changes no fact.
pub const LINKING: &str = "live keep run start kick post set default last occur schedule publish fix size fall stay stand \
    work handle serve reach available target expire hold need count number total current value contain belong";



