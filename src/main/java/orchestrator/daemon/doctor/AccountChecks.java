package orchestrator.daemon.doctor;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import orchestrator.config.Target;
import orchestrator.github.Author;
import orchestrator.github.Comment;
import orchestrator.github.GitHubApp;
import orchestrator.github.GitHubRepository;
import orchestrator.github.Issue;
import orchestrator.state.PinnedCodec;

/** Checks the account that the daemon acts as. */
record AccountChecks(Target target, GitHubRepository github) {
    private static final int THREADS_READ = 10;

    /** GitHub notifies nobody of a mention that their own account wrote. */
    Finding notified() {
        var subject = target.slug() + " pings";
        var own = "@" + github.login();
        var mentioned = List.of(target.settings().mentions().split(" "));
        var notified = mentioned.stream()
                .filter(mention -> !mention.equalsIgnoreCase(own) && !mention.endsWith("[bot]"))
                .toList();
        if (notified.isEmpty()) {
            return Finding.warn(
                    subject,
                    "nobody would be notified: it writes as %s and mentions only %s, and GitHub notifies no account of its own words"
                            .formatted(github.login(), String.join(" ", mentioned)),
                    "sign in as an App with init --app %s, or name someone else in HITL_HANDLE"
                            .formatted(target.slug()));
        }
        return Finding.ok(
                subject, "it writes as %s and notifies %s".formatted(github.login(), String.join(" ", notified)));
    }

    /** Looks at the open issues with the newest comments for work that another account has under way. */
    Finding takeover() {
        var subject = target.slug() + " live issues";
        var open = github.openIssues().stream().map(Issue::number).collect(Collectors.toSet());
        return github.commentFeed().ask().changed().stream()
                .filter(open::contains)
                .distinct()
                .limit(THREADS_READ)
                .flatMap(number -> otherWriter(number)
                        .map(login -> Finding.warn(
                                subject,
                                "the state of #%d was written by %s, so that issue would not carry on"
                                        .formatted(number, login),
                                "if the daemon used that account before, set FORMER_LOGIN=" + login))
                        .stream())
                .findFirst()
                .orElse(Finding.ok(subject, "none of the latest is another account's"));
    }

    private Optional<String> otherWriter(int issue) {
        var writers = github.comments(issue).stream()
                .filter(comment -> PinnedCodec.isPinned(comment.body()))
                .map(Comment::author)
                .toList();
        return writers.stream().anyMatch(github::wrote)
                ? Optional.empty()
                : writers.stream().map(Author::login).findFirst();
    }

    /** Unlike a token, an App can say what it may do. */
    Finding permissions(GitHubApp app) {
        var subject = target.slug() + " App";
        var lacking = app.lacking(target.slug());
        if (lacking.isEmpty()) {
            return Finding.ok(subject, "its installation has every permission that is needed");
        }
        var fault = "its installation lacks "
                + lacking.stream()
                        .map(name -> name + ": " + GitHubApp.PERMISSIONS.get(name))
                        .collect(joining(", "));
        var fix = "add that in the App's settings, and accept it for the installation";
        return lacking.stream().anyMatch(name -> "write".equals(GitHubApp.PERMISSIONS.get(name)))
                ? Finding.fail(subject, fault, fix)
                : Finding.warn(subject, fault, fix);
    }
}
