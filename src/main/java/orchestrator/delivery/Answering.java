package orchestrator.delivery;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.Surface;
import orchestrator.engine.Effect;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.reply.Answers;
import orchestrator.review.FixRound;
import orchestrator.run.Run;
import orchestrator.run.Task;
import orchestrator.state.Markers;
import orchestrator.text.Text;

/** Posts what the developer says to people where they asked: in each inline thread, on the pull request, on the issue. */
public record Answering(View view) {
    /** Beside a report, shorter words for no place are "Done." and its like. */
    private static final int SMALL_TALK = 200;

    private static final Pattern QUESTION = Pattern.compile("\\?(?![\\w=])|\\uff1f");
    private static final String ISSUE = "issue";
    private static final String PULL = "pull";

    /** The lines that open the answers to these comments, for a prompt. */
    public static String openers(List<Input.Item> items) {
        return byPlace(items).keySet().stream()
                .map(place -> "ANSWER %s: <%s>"
                        .formatted(
                                place,
                                switch (place) {
                                    case ISSUE -> "to what was written on the issue";
                                    case PULL -> "to what was written on the pull request, outside the threads";
                                    default -> "to that thread";
                                }))
                .collect(joining("\n"));
    }

    /** Outside the threads, a run that is not on feedback answers only questions, and its stage posts an ACK. */
    public Step after(Run run) {
        boolean feedback = run.task() == Task.FEEDBACK;
        if (!run.spoke() || !(feedback || run.task() == Task.DRIFT || run.task() == Task.REPLY)) {
            return Step.none();
        }
        var places = byPlace(Stream.concat(
                        feedback ? FixRound.of(view).comments(view).stream() : Stream.empty(),
                        new Conversation(view).itemsOf(run.launch().quoted()))
                .filter(item -> item.words()
                        && (feedback || item.surface() == Surface.INLINE || (run.reported() && asks(item))))
                .toList());
        var answers = Answers.of(run.outcome().reply(), places.keySet());
        var steps = new ArrayList<Step>();
        boolean restPosted = false;
        for (var place : places.entrySet()) {
            var items = place.getValue();
            var receipt = Markers.receipt("answer "
                    + items.stream()
                            .mapToLong(item -> item.comment().id())
                            .max()
                            .orElseThrow());
            var own = Optional.ofNullable(answers.byPlace().get(place.getKey()));
            var text =
                    own.or(() -> answered(place.getKey(), receipt) ? Optional.empty() : general(run, answers, items));
            restPosted |= own.isEmpty() && text.isPresent();
            text.map(words -> post(place.getKey(), worded(run, answers, words), receipt, run))
                    .ifPresent(steps::add);
        }
        boolean restLost = !restPosted
                && feedback
                && concluded(run, answers)
                && (Text.length(answers.rest()) > SMALL_TALK
                        || (steps.isEmpty() && answers.ack().isPresent()));
        return Step.of(steps.stream())
                .then(restLost ? Step.none().sayOnPull(worded(run, answers, answers.general())) : Step.none());
    }

    /** What a place gets for which the reply has nothing of its own. A question for people is in its park's notice. */
    private static Optional<String> general(Run run, Answers answers, List<Input.Item> items) {
        var text = answers.general();
        if (items.get(0).surface() == Surface.INLINE) {
            return Optional.of(text);
        }
        boolean asked = items.stream().anyMatch(Answering::asks);
        return Optional.of(text)
                .filter(words -> !words.isBlank()
                        && concluded(run, answers)
                        && (asked
                                || Text.length(words) > SMALL_TALK
                                || (answers.ack().isPresent()
                                        && answers.byPlace().isEmpty())));
    }

    /** The question mark of a web address asks nothing. */
    private static boolean asks(Input.Item item) {
        return !item.finding() && QUESTION.matcher(item.comment().body()).find();
    }

    private static boolean concluded(Run run, Answers answers) {
        return run.reported() || answers.ack().isPresent();
    }

    private String worded(Run run, Answers answers, String words) {
        if (words.isBlank()) {
            return ":speech_balloon: The developer has read this (run %d) and left no answer here. %s"
                    .formatted(run.number(), run.reported() ? "Its new report says what the branch does now." : "");
        }
        return ":speech_balloon: The developer %s (run %d):\n\n%s"
                .formatted(
                        answers.ack().isPresent() && !run.committed() ? "answers, and changes nothing" : "answers",
                        run.number(),
                        view.quoting().words(words));
    }

    /** The first answer to a comment has a receipt that names the comment, so that later runs know of it. */
    private Step post(String place, String text, String firstReceipt, Run run) {
        var receipt = answered(place, firstReceipt) ? Markers.receipt(firstReceipt + run.number()) : firstReceipt;
        return Step.of(
                switch (place) {
                    case ISSUE -> (Effect) PostComment.plain(view.number(), text, receipt);
                    case PULL -> PostComment.plain(view.pull().number(), text, receipt);
                    default -> new ReplyInThread(view.pull().number(), Long.parseLong(place), text, receipt);
                });
    }

    private boolean answered(String place, String receipt) {
        return place.equals(ISSUE)
                ? view.said(view.number(), receipt).isPresent()
                : view.said(view.pull().number(), receipt).isPresent()
                        || ReplyInThread.isIn(view.github(), view.inlineComments(), receipt);
    }

    private static Map<String, List<Input.Item>> byPlace(List<Input.Item> items) {
        return items.stream()
                .collect(Collectors.groupingBy(
                        item -> switch (item.surface()) {
                            case ISSUE -> ISSUE;
                            case PULL, REVIEW -> PULL;
                            case INLINE -> Long.toString(item.comment().thread());
                        },
                        LinkedHashMap::new,
                        Collectors.toList()));
    }
}
