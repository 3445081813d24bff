package orchestrator.workflow;

import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import orchestrator.git.GitFailure;
import orchestrator.state.Keys;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import orchestrator.text.Text;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.effect.PostComment;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one place where an issue parks, says so, and is let go again. */
public final class Parks {
    private static final Logger LOG = LoggerFactory.getLogger(Parks.class);

    private final Pass pass;

    /** The park that is being retried with no word from anyone. Landing on it again is not news. */
    private Optional<Park> retrying = Optional.empty();

    Parks(Pass pass) {
        this.pass = pass;
    }

    /** Parks with a notice that says what happened, and then what to do about it. */
    public Step park(Park park, String notice) {
        return park(
                park,
                notice,
                switch (park.lift()) {
                    case ANSWER -> "Reply here to tell the agent how to go on.";
                    case CONTINUE -> "Reply `/orchestrator continue` to try again, or reply with guidance.";
                    case ANY_REPLY -> "Reply `/orchestrator continue` to try again.";
                    case RETRY -> "I will try again by myself. To try now, reply `/orchestrator continue`.";
                    case CONTINUE_ONLY -> "Reply `/orchestrator continue` once the limit has reset.";
                    case OWN -> "";
                });
    }

    public Step park(Park park, String notice, String wayOut) {
        return park(park, notice, wayOut, null);
    }

    /** The same for a checkout with so many uncommitted files. */
    Step park(Park park, String notice, String wayOut, @Nullable Integer dirtyFiles) {
        var state = pass.state();
        var event = new ParkEvent(pass).of(park, dirtyFiles);
        state.park(park);
        state.clear(Keys.ROUND_OPEN);
        if (retrying.filter(park::pinnedLike).isPresent()) {
            return Step.none();
        }
        LOG.info("{}: parked ({})", pass, park.eventReason());
        var text = Text.paragraphs(pass.project().target().settings().mentions() + " " + notice, refusals(), wayOut);
        boolean barrier = park == Park.RETRY_CAP || park == Park.LATE_SINGLE_DECISION;
        return Step.none()
                .then(new PostComment(
                        pass.number(), text, barrier ? PostComment.Purpose.BARRIER : PostComment.Purpose.NOTICE))
                .emit(event);
    }

    /** An agent that could not do its work may not know why, or may not say. */
    private String refusals() {
        return pass.finishedRun()
                .map(run -> run.outcome().refusals())
                .map(pass.quoting()::output)
                .orElse("");
    }

    /** Parks in place of a run that can't start. The park that the run was to answer is kept for afterwards. */
    Step displace(Park park, String notice, String wayOut) {
        pass.state().set(Keys.DISPLACED_PARK, Keys.DisplacedPark.of(pass.state()));
        return park(park, notice, wayOut);
    }

    /**
     * For the few places where people are told of a git command that failed. A park that already waits for a person
     * stays as it is, and so does their reply.
     */
    public <T> Step afterGit(Supplier<T> git, Park park, String notice, Function<T, Step> next) {
        T result;
        try {
            result = git.get();
        } catch (GitFailure e) {
            if (pass.state().parked()) {
                throw e;
            }
            return park(park, Text.paragraphs(notice, pass.quoting().output(String.valueOf(e.getMessage()))));
        }
        return next.apply(result);
    }

    /** Whether this step is a park's own retry. */
    public boolean retrying() {
        return retrying.isPresent();
    }

    /** Parks unless the issue already is, for this reason. */
    public Step parkOnce(Park park, String notice, String wayOut) {
        return pass.state().park().filter(park::pinnedLike).isPresent() ? Step.none() : park(park, notice, wayOut);
    }

    /**
     * What people have said to a park that waits for words or a bare continue.
     *
     * @param answered takes replies in words
     * @param continued takes a bare continue, where the park allows one; elsewhere it is refused once
     * @param silent takes neither
     */
    public Step await(Function<Input, Step> answered, Function<Input, Step> continued, Supplier<Step> silent) {
        var input = pass.conversation().unread();
        if (input.hasWords()) {
            return answered.apply(input);
        }
        if (!input.hasContinue()) {
            return silent.get();
        }
        return pass.state().park().orElseThrow().lift() == Park.Lift.CONTINUE
                ? continued.apply(input)
                : refuseContinue(input);
    }

    public Step refuseContinue(Input input) {
        input.quoted().commentsOnly().markRead(pass.state());
        return Step.none()
                .then(new PostComment(
                        pass.number(),
                        ":information_source: %s `/orchestrator continue` only retries a run that failed. This issue needs an answer: reply with what the agent should do."
                                .formatted(pass.project().target().settings().mentions()),
                        PostComment.Purpose.NOTICE));
    }

    /** Takes the stage's step, unless a park that is lifted the same way in every stage still stands. */
    Step liftFor(Supplier<Step> stage) {
        var state = pass.state();
        var lift = state.park().map(Park::lift).orElse(Park.Lift.OWN);
        if (lift == Park.Lift.ANSWER || lift == Park.Lift.CONTINUE || lift == Park.Lift.OWN) {
            return stage.get();
        }
        var input = pass.conversation().unread();
        // Words that the stage could not get to last time must not earn a new notice on every pass.
        var words = lift == Park.Lift.RETRY ? pass.conversation().sinceOurLastComment(input) : input;
        if (input.hasContinue() || (words.hasWords() && lift != Park.Lift.CONTINUE_ONLY)) {
            // Words stay unread, so that the stage finds them and takes them to its agent.
            input.leadingControls().markRead(state);
            state.unpark();
            pass.conversation().deliver(input);
            return stage.get();
        }
        return lift == Park.Lift.RETRY && !state.is(Keys.NEEDS_SIGN_IN) ? retry(stage) : Step.none();
    }

    /** Tries a step as if the park were lifted, at most once a tick. The park goes only when the step has landed. */
    public Step retry(Supplier<Step> attempt) {
        var state = pass.state();
        if (!pass.turn().retryDue()) {
            return Step.none().retryLater();
        }
        var standing = Keys.DisplacedPark.of(state);
        var park = state.park().orElseThrow();
        state.unpark();
        retrying = Optional.of(park);
        try {
            var step = attempt.get();
            if (state.parked()) {
                return step.retryLater();
            }
            standing.restore(state);
            // Whether a new adjudicator does better is not known until it has run.
            boolean unproved = step.launch().map(Launch::task).equals(Optional.of(Task.ADJUDICATE));
            return step.pin(PinnedState::unpark).then(unproved ? Step.none() : followUp(park));
        } finally {
            retrying = Optional.empty();
        }
    }

    private Step followUp(Park park) {
        long read = pass.state().mark(Keys.ISSUE_READ);
        boolean said = pass.thread(pass.number()).stream()
                .anyMatch(comment -> comment.id() > read && comment.body().contains(Markers.RECOVERY));
        return read == 0 || said
                ? Step.none()
                : Step.none()
                        .say(
                                ":arrows_counterclockwise: Recovered automatically from `%s` by trying again. No action is needed.\n\n%s"
                                        .formatted(park.eventReason(), Markers.RECOVERY));
    }
}
