package orchestrator.agent;

import java.util.regex.Pattern;
import orchestrator.text.Text;

/** Tells the kinds of failure apart by the words that the CLIs use for them. */
final class Failures {
    private static final Pattern QUOTA =
            Pattern.compile("(?i)^(you['’]ve (hit|reached) your [\\w -]{0,30}limit|claude (ai )?usage limit reached)");

    /** An agent may well begin a reply so, and therefore these count only in a failure. */
    private static final Pattern NO_CREDIT =
            Pattern.compile("(?i)^quota exceeded|is out of credits|hit your spend cap|credit balance is too low"
                    + "|reached your specified (\\w+ )?api usage limits|insufficient_quota");

    private static final Pattern LOST = Pattern.compile(
            "(?i)no conversation (found )?with (session )?id|conversation not found|no rollout found"
                    + "|(prompt|input) is too long|exceed context limit|ran out of room in the model's context|violate our usage policy");
    private static final Pattern SIGNED_OUT = Pattern.compile(
            "(?i)\\b401\\b|invalid api key|incorrect api key|not logged in|please run /login|token (has )?(been )?(expired|revoked)|sign in again");
    private static final Pattern PASSING =
            Pattern.compile("(?i)\\b(429|500|502|503|504|529)\\b|overloaded|at capacity|high demand|rate limit"
                    + "|connection (error|refused|reset)|stream disconnected|timed out");

    private Failures() {}

    static Cli.Result of(String words) {
        var text = Text.trim(words);
        Ending ending;
        if (QUOTA.matcher(text).find() || NO_CREDIT.matcher(text).find()) {
            ending = Ending.OUT_OF_QUOTA;
        } else if (LOST.matcher(text).find()) {
            ending = Ending.SESSION_LOST;
        } else if (SIGNED_OUT.matcher(text).find()) {
            ending = Ending.SIGNED_OUT;
        } else {
            ending = PASSING.matcher(text).find() ? Ending.PROVIDER_FAILED : Ending.FAILED;
        }
        return new Cli.Result(ending, text);
    }

    /** A final message, unless it is only the CLI's notice of a limit or, after a bad exit, of a refusal. */
    static Cli.Result reply(String message, int exit) {
        var text = Text.trim(message);
        return (QUOTA.matcher(text).find() && (exit != 0 || !text.contains("\n")))
                        || (exit != 0 && Text.lower(text).startsWith("api error:"))
                ? of(text)
                : new Cli.Result(Ending.FINISHED, message);
    }

    /** A run whose stream never closed. */
    static Cli.Result cutShort(String lastMessage, int exit, String errors) {
        return exit == 0 ? reply(lastMessage, exit) : of(Text.tail(errors, 4000));
    }
}
