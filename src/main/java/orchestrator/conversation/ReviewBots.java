package orchestrator.conversation;

import java.util.List;
import java.util.regex.Pattern;
import orchestrator.config.Setting;
import orchestrator.engine.View;
import orchestrator.github.Author;
import orchestrator.github.Comment;
import orchestrator.state.Change;
import orchestrator.state.Key;
import orchestrator.text.Text;

/** The bots in REVIEW_BOTS. Their findings are feedback, for a few rounds of an issue, since a bot always finds more. */
public record ReviewBots(View view) {
    private static final Key<Integer> ROUNDS =
            Key.of("review_bot_rounds", Integer.class).removable();

    /** How the summary of a review says that it has nothing for the developer. */
    private static final Pattern NO_FINDINGS = Pattern.compile(
            "(?i)generated no (?:new )?comments|actionable comments posted: 0\\b|found no (?:new )?(?:bugs|issues|problems)"
                    + "|\\A\\W*(?:no (?:new )?(?:bugs|issues|problems) found|lgtm|looks good(?: to me)?)\\W*\\z");

    public boolean roundsLeft() {
        return view.state().count(ROUNDS) < view.setting(Setting.MAX_REVIEW_BOT_ROUNDS);
    }

    /** Counts a round, if the prompt of a run that has ended held a finding. */
    public Change counted(Quoted quoted) {
        return Change.increment(ROUNDS)
                .onlyIf(anyNamed() && new Conversation(view).itemsOf(quoted).anyMatch(Input.Item::finding));
    }

    /** The findings that no agent has had. */
    public List<Input.Item> unread() {
        return anyNamed() ? new Conversation(view).unreadFindings() : List.of();
    }

    /** A bot's replies are talk, and what it posts beside its reviews is status. */
    boolean found(Surface surface, Comment comment) {
        return include(comment.author())
                && switch (surface) {
                    case INLINE -> comment.thread() == comment.id();
                    case REVIEW -> !NO_FINDINGS.matcher(comment.body()).find();
                    case ISSUE, PULL -> false;
                };
    }

    /** A person can register a bot's name without its suffix, so the account must be a bot's. */
    public boolean include(Author author) {
        return author.bot()
                && !view.github().wrote(author)
                && view.setting(Setting.REVIEW_BOTS).stream()
                        .anyMatch(name -> bare(name).equals(bare(author.login())));
    }

    private boolean anyNamed() {
        return !view.setting(Setting.REVIEW_BOTS).isEmpty();
    }

    private static String bare(String login) {
        return Text.lower(login).replace("[bot]", "");
    }
}
