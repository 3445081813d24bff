package orchestrator.conversation;

import java.util.function.Function;
import java.util.function.Supplier;
import orchestrator.engine.Journal;
import orchestrator.engine.Parking;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.state.Change;
import orchestrator.state.Markers;
import orchestrator.state.Park;

/** How a parked issue is let go again: by what people say to it, or by another try. */
public record Parks(View view) {
    /**
     * What people have said to a park that waits for words or a bare continue.
     *
     * @param answered takes replies in words
     * @param continued takes a bare continue, where the park allows one; elsewhere it is refused once
     * @param silent takes neither
     */
    public Step await(Function<Input, Step> answered, Function<Input, Step> continued, Supplier<Step> silent) {
        var input = new Conversation(view).unread();
        if (input.hasWords()) {
            return answered.apply(input);
        }
        if (!input.hasContinue()) {
            return silent.get();
        }
        return lift() == Park.Lift.CONTINUE ? continued.apply(input) : refuseContinue(input);
    }

    public Step refuseContinue(Input input) {
        return Step.of(input.quoted().commentsOnly().markedRead())
                .then(new PostComment(
                        view.number(),
                        ":information_source: %s `/orchestrator continue` only retries a run that failed. This issue needs an answer: reply with what the agent should do."
                                .formatted(view.mentions()),
                        PostComment.Purpose.NOTICE));
    }

    /** What ends the park that stands. With none, nothing here has to. */
    public Park.Lift lift() {
        return Parking.of(view).park().map(Park::lift).orElse(Park.Lift.OWN);
    }

    /** Takes the stage's step, unless a park that is lifted the same way in every stage still stands. */
    public Step liftFor(Function<View, Step> stage) {
        var lift = lift();
        if (lift == Park.Lift.ANSWER || lift == Park.Lift.CONTINUE || lift == Park.Lift.OWN) {
            return stage.apply(view);
        }
        var conversation = new Conversation(view);
        var input = conversation.unread();
        // Words that the stage could not get to last time must not earn a new notice on every pass.
        var words = lift == Park.Lift.RETRY ? conversation.sinceOurLastComment(input) : input;
        if (input.hasContinue() || (words.hasWords() && lift != Park.Lift.CONTINUE_ONLY)) {
            // Words stay unread, so that the stage finds them and takes them to its agent.
            return view.after(liftedBy(input).and(conversation.forTheDeveloper(input)), stage);
        }
        return lift == Park.Lift.RETRY ? retry(stage) : Step.none();
    }

    /** Lifts the park, and marks as read the commands that asked for that. */
    public static Change liftedBy(Input input) {
        return input.leadingControls().markedRead().and(Parking.lifted());
    }

    /** Tries a step as if the park were lifted, at most once a tick. */
    public Step retry(Function<View, Step> attempt) {
        return view.occasion().retryDue()
                ? Step.of(Parking.lifted())
                        .then(attempt.apply(view.forRetry()))
                        .asRetryOf(Parking.of(view).park().orElseThrow())
                : Step.none().retryLater();
    }

    /** If the step is a retry, its park goes, and people are told so, only once it has proved itself. */
    public Step concludeRetry(Step step) {
        if (step.retried().isEmpty()) {
            return step;
        }
        if (view.after(step).parked()) {
            return step.retryLater();
        }
        var park = step.retried().get();
        var stillParked = step.with(Parking.asIn(view));
        // Whether an agent does better this time is not known until it has run.
        return park.retriedByARun() && step.job(Step.Job.class).isPresent()
                ? stillParked
                : stillParked.onceLanded(Parking.lifted()).then(recovered(park));
    }

    private Step recovered(Park park) {
        long read = ReadState.of(view).upTo(Surface.ISSUE);
        boolean said = view.thread(view.number()).stream()
                .anyMatch(comment -> comment.id() > read && comment.body().contains(Markers.RECOVERY));
        var text =
                ":arrows_counterclockwise: Recovered automatically from `%s` by trying again. No action is needed.\n\n%s"
                        .formatted(park.eventReason(), Markers.RECOVERY);
        return Journal.progress(
                view,
                "A step that had failed worked on another try.",
                read == 0 || said ? Step.none() : Step.none().say(text));
    }
}
