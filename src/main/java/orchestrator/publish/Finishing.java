package orchestrator.publish;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import orchestrator.config.Setting;
import orchestrator.engine.View;
import orchestrator.git.History;
import orchestrator.text.Text;

/**
 * Gives commits the form in which they are offered for a merge: their messages, a sign-off and a signature. The files
 * stay as they are, and a commit that needs nothing keeps its id.
 */
public record Finishing(View view) {
    private static final int MAX_BODY = 30_000;
    private static final Pattern SUBJECT = Pattern.compile("^[^\\r\\n]*");

    /** The approved branch, as one commit if the settings want that. */
    public String approved(String head) {
        var commits = own(head);
        boolean one = view.setting(Setting.SQUASH_ON_APPROVAL);
        return one && commits.size() > 1 ? signed(squashed(head, commits)) : finished(head, commits, one);
    }

    /** The commits that the head adds to the pull request. */
    public String added(String head) {
        var published = view.pull().head();
        return finished(
                head,
                own(head).stream()
                        .filter(commit -> !view.git().history().contains(published, commit.id()))
                        .toList(),
                true);
    }

    /** A branch that has no pull request yet. */
    public String unpublished(String head) {
        return finished(head, own(head), false);
    }

    /** A branch whose messages are right already, such as one that a rebase has left unsigned. */
    public String signed(String head) {
        return view.git().rewrites().restate(head, own(head), (commit, message) -> message);
    }

    private List<History.Commit> own(String head) {
        return view.git().history().between(new ForkPoint(view).upstream(head), head);
    }

    private String finished(String head, List<History.Commit> commits, boolean referenced) {
        return view.git().rewrites().restate(head, commits, (commit, message) -> {
            var mended = ours(commit) ? signedOff(ClosingWords.of(view).disarmed(message)) : message;
            return referenced && commit.id().equals(head)
                    ? SUBJECT.matcher(mended)
                            .replaceFirst(
                                    subject -> Matcher.quoteReplacement(new Subjects(view).referenced(subject.group())))
                    : mended;
        });
    }

    private String squashed(String head, List<History.Commit> newestFirst) {
        var subjects = new Subjects(view);
        var subject = subjects.ofBranch(head);
        var paragraphs = new LinkedHashSet<String>();
        var trailers = new ArrayList<String>();
        var commits = new ArrayList<>(newestFirst);
        Collections.reverse(commits);
        commits.removeIf(commit -> commit.parents().size() > 1);
        for (var commit : commits) {
            var message =
                    Trailers.of(ours(commit) ? ClosingWords.of(view).disarmed(commit.message()) : commit.message());
            var parts = message.text().split("\n", 2);
            var heading = subjects.unreferenced(parts[0]);
            var body = parts.length > 1 ? parts[1].replaceFirst("^\\s*\n", "") : "";
            // A subject with no body is a step on the way, unless a person wrote it.
            boolean listed = !heading.equals(subjects.unreferenced(subject)) && (!body.isBlank() || !ours(commit));
            paragraphs.add(Text.paragraphs(listed ? "* " + heading : "", body));
            trailers.addAll(message.lines());
            if (!ours(commit)) {
                trailers.add("Co-authored-by: %s <%s>".formatted(commit.authorName(), commit.authorEmail()));
            }
        }
        var text = Text.paragraphs(
                subjects.referenced(subject), Text.cut(Text.paragraphs(paragraphs.toArray(String[]::new)), MAX_BODY));
        var message = signedOff(new Trailers(text, List.of()).and(trailers).message());
        var base = new ForkPoint(view).upstream(head);
        return view.git()
                .rewrites()
                .squash(
                        head,
                        view.git().history().mergeBase(base, head).orElse(base),
                        view.configuration().secrets().redact(message));
    }

    /** Only for our own commits: nobody else's word is ours to give. */
    private String signedOff(String message) {
        var identity = view.target().gitIdentity();
        var line =
                "Signed-off-by: %s <%s>".formatted(identity.get("GIT_AUTHOR_NAME"), identity.get("GIT_AUTHOR_EMAIL"));
        var trailers = Trailers.of(message);
        return view.setting(Setting.SIGN_OFF) && !trailers.has(line)
                ? trailers.and(List.of(line)).message()
                : message;
    }

    private boolean ours(History.Commit commit) {
        return new PeoplesCommits(view).ourAddress(commit.authorEmail());
    }
}
