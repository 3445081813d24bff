package orchestrator.publish;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Pattern;
import orchestrator.engine.View;

/** GitHub closes any issue that a description or a commit message says it fixes, even in "does not fix #12". */
record ClosingWords(String repository, int issue) {
    private static final Pattern CLOSING = Pattern.compile(
            "(?i)(?<![a-z0-9])((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[*_:\\s]{1,20}+)"
                    + "(?=[\\[(<]?(?:([\\w.-]{1,100}/[\\w.-]{1,100})?#|gh-|https?://[^/\\s]{1,255}/([\\w.-]{1,100}/[\\w.-]{1,100})/(?:issues|pull)/)(\\d{1,9}))");

    static ClosingWords of(View view) {
        return new ClosingWords(view.target().slug(), view.number());
    }

    /** Puts the word "issue" before the number of any other issue, which reads the same and closes nothing. */
    String disarmed(String text) {
        return CLOSING.matcher(text).replaceAll(found -> {
            var named = requireNonNullElse(found.group(2), requireNonNullElse(found.group(3), repository));
            return named.equalsIgnoreCase(repository) && Integer.parseInt(found.group(4)) == issue ? "$1" : "$1issue ";
        });
    }
}
