package orchestrator.conversation;

import static java.util.stream.Collectors.joining;

import java.util.regex.Pattern;
import orchestrator.text.Text;

/** Comments that are nothing but thanks or approval. In doubt a comment is none: a wasted run costs less than a lost request. */
final class Thanks {
    private static final int MAX_LENGTH = 300;

    private static final Pattern FRIENDLY_EMOJI = Pattern.compile(
            ":(?:\\+1|thumbsup|tada|rocket|heart|pray|clap|raised_hands|ok_hand|100|fire|sparkles|smile|smiley|grinning|blush"
                    + "|slightly_smiling_face|white_check_mark|heavy_check_mark|shipit|ship|muscle|bow|star|partying_face):"
                    + "|[👍🎉🚀❤🙏👏🙌👌💯🔥✨😀😃😄😊🙂✅✔🚢💪🙇⭐🥳]|\\+1\\b|<3|:-?[)D](?!\\w)");

    /** Mentions, skin tones, joiners and punctuation. A question mark is not among them. */
    private static final Pattern FILLER = Pattern.compile(
            "@[\\w-]++(?:\\[bot])?|[\\x{1F3FB}-\\x{1F3FF}\\uFE0F\\u200B-\\u200D\\uFEFF]|[\\s\\h.,;:!*_()\\u2013\\u2014\\u2026-]");

    private static final String PRAISE =
            "(?:(?:very|really|so) )?(?:good|great|nice|fine|perfect|excellent|awesome|amazing|fantastic"
                    + "|brilliant|wonderful|lovely|beautiful|cool|neat|sweet|solid|clean)";
    private static final String WORK =
            "(?:work|job|one|stuff|plan|split|fix|fixes|change|changes|catch|pr|update|help|effort|answer|explanation|turnaround)";

    private static final Pattern PHRASE = Pattern.compile("\\G(?:"
            + String.join(
                    "|",
                    "(?:many |big )?(?:thanks|thank you|thankyou|thx|tyvm|ty|cheers)(?: (?:a lot|a ton|so much|very much|again|all|everyone|team|bot))*"
                            + "(?: for (?:(?:the|your|this) (?:quick |fast |great |good )?" + WORK
                            + "|(?:fixing|doing|handling|explaining) (?:this|that|it)|this|that))?",
                    "(?:(?:this|that|it|all|everything|the " + WORK + ") )?(?:looks?|looking|sounds|seems|works) "
                            + PRAISE + "(?: to me)?(?: now)?",
                    "(?:(?:this is|that is|that's|it's|all) )?" + PRAISE + "(?: " + WORK + ")?",
                    "(?:much |greatly )?appreciated|(?:i )?(?:appreciate|love) (?:it|this)|(?:well|nicely) done|(?:that )?makes sense|works for me",
                    "lgtm|sgtm|(?:i )?approved?|ship ?it|got it|ok|okay|and")
            + ") ");

    private Thanks() {}

    static boolean only(String body) {
        // "Quote reply" puts our own words above theirs.
        var own = body.lines()
                .filter(line -> !line.stripLeading().startsWith(">"))
                .collect(joining("\n"));
        if (own.length() > MAX_LENGTH) {
            return false;
        }
        var spelled = FRIENDLY_EMOJI.matcher(own.replace('\u2019', '\'')).replaceAll(" thanks ");
        var words = Text.lower(FILLER.matcher(spelled).replaceAll(" ")).strip().replaceAll(" +", " ") + " ";
        return PHRASE.matcher(words).replaceAll("").isEmpty();
    }
}
