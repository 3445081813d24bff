package orchestrator.workflow.effect;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.Optional;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.workflow.Pass;

/**
 * One change to GitHub or to a remote, as a value that can be pinned. An effect's name and members are a stored
 * format: they must stay readable in later releases.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.CUSTOM, property = "do")
@com.fasterxml.jackson.databind.annotation.JsonTypeIdResolver(EffectNames.class)
public sealed interface Effect
        permits Pin,
                PostComment,
                Provided,
                Ping,
                Unchanged,
                MoveLabel,
                CloseIssue,
                Push,
                ResumeRebase,
                OpenPull,
                PublishReport,
                PublishEvidence,
                DeleteBranch,
                MoveCheckout,
                CreateChild,
                SeedChild,
                ListChildren,
                ReleaseChild,
                HoldPull,
                ClosePull,
                PushSnapshot,
                ProveCheckout,
                ProveOpen,
                ReportTransfer,
                DescribePull,
                NoteClose,
                FinishChild,
                Reclaim {
    /** After a crash or a lost answer: whether it has happened. If so, what it returned is put into the state. */
    default boolean landed(Pass pass) {
        return false;
    }

    /** Whether the state says by itself that this is owed, so that it needs no outbox. */
    default boolean onRecord(Pass pass) {
        return false;
    }

    /** Makes it happen. An effect that cannot tell whether it has landed must be safe to repeat. */
    void perform(Pass pass);

    /** The label that it puts the issue under, if it does. */
    default Optional<Label> movesTo() {
        return Optional.empty();
    }

    /** People outrank the outbox: what the effect assumed no longer holds, so it and the rest are dropped. */
    final class Overtaken extends RuntimeException {
        public Overtaken(String why) {
            super(why, null, false, false);
        }
    }

    /** The effect cannot happen yet, and no person is needed. The rest are dropped, and the stage is asked on a later tick. */
    final class Postponed extends RuntimeException {
        Postponed(String why) {
            super(why, null, false, false);
        }
    }

    /** The effect cannot happen until a person acts. The rest are dropped, and the issue parks with this notice. */
    final class Blocked extends RuntimeException {
        private final Park park;

        Blocked(Park park, String notice) {
            super(notice, null, false, false);
            this.park = park;
        }

        public Park park() {
            return park;
        }
    }
}
