package orchestrator.legacy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.List;
import orchestrator.config.AgentSpec;
import orchestrator.conversation.ReadState;
import orchestrator.engine.Branch;
import orchestrator.engine.View;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.review.SavedReport;
import orchestrator.run.Seat;
import orchestrator.run.Session;
import orchestrator.sizegate.GateState;
import orchestrator.state.Change;
import orchestrator.state.Key;
import orchestrator.state.Label;
import orchestrator.state.Shapes;

/** Translates, on reading, the keys that only the original or an earlier release writes. Nothing else knows them. */
public final class OldKeys {
    private static final Key<String> CODEX_SESSION = Key.of("codex_session_id", String.class);
    private static final Key<String> OBSERVED_REQUIREMENTS =
            Key.of("observed_user_content_hash", String.class).removable();
    private static final Key<Landing> REBASE_LANDED =
            Key.of("base_rebase_landed", Landing.class).removable();

    /** An automatic rebase that the first release pushed, and had yet to send to review. */
    record Landing(String from, String head) {
        Landing {
            Shapes.commits(from, head);
        }
    }

    private OldKeys() {}

    public static Change translated(View view) {
        if (view.label().map(Label::ended).orElse(true)) {
            return Change.NONE;
        }
        var state = view.state();
        boolean building = view.label().filter(Label::building).isPresent();
        return Change.all(
                state.get(CODEX_SESSION)
                        .map(id -> Session.adopted(Seat.DEVELOPER, AgentSpec.parse("codex"), id)
                                .and(CODEX_SESSION.clear()))
                        .orElse(Change.NONE),
                state.get(OBSERVED_REQUIREMENTS)
                        .filter(hash -> ReadState.of(view).requirements().isEmpty())
                        .map(ReadState::seen)
                        .orElse(Change.NONE),
                ReportState.of(view)
                        .saved()
                        .map(SavedReport::markedRead)
                        .orElse(Change.NONE)
                        .onlyIf(building),
                // A round that these put an edit off for would stop at that edit anyway, so we go to the edit first.
                removed("validating_reviewer_", "owes_a_round", "round_requirements")
                        .onlyIf(building),
                removed("late_", "scope", "owed_replies", "owner_check_pending")
                        .onlyIf(!GateState.of(view).hasCycle()),
                landedRebase(view));
    }

    static List<Key<?>> keys(String prefix, String... names) {
        return Arrays.stream(names)
                .<Key<?>>map(name -> Key.of(prefix + name, JsonNode.class).removable())
                .toList();
    }

    private static Change removed(String prefix, String... names) {
        return Change.each(keys(prefix, names), Key::clear);
    }

    private static Change landedRebase(View view) {
        return view.state()
                .get(REBASE_LANDED)
                .filter(rebase ->
                        Branch.of(view).wePushed(rebase.head) && view.openPull().isPresent())
                .map(rebase ->
                        new Reports(view).rewritten(rebase.from, rebase.head).and(ReviewState.afresh()))
                .orElse(Change.NONE)
                .and(removed("base_rebase_", "landed", "announced", "found", "evidence"));
    }
}
