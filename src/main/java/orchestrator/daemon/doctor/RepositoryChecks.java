package orchestrator.daemon.doctor;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.daemon.intake.Forecast;
import orchestrator.git.Access;
import orchestrator.git.Clone;
import orchestrator.git.Lfs;
import orchestrator.github.GitHubApp;
import orchestrator.github.GitHubRepository;
import orchestrator.text.Text;

/** Checks a repository's clone, and what its token can read and push. Nothing is written to either. */
final class RepositoryChecks {
    /** A branch that is named in questions and never made. */
    private static final String PROBE = "orchestrator/doctor";

    private final Target target;
    private final Optional<GitHubApp> app;
    private final Consumer<Finding> report;
    private final String slug;

    RepositoryChecks(Target target, Optional<GitHubApp> app, Consumer<Finding> report) {
        this.target = target;
        this.app = app;
        this.report = report;
        slug = target.slug();
    }

    void values() {
        var settings = target.settings();
        for (var setting : Setting.all()) {
            if (setting.perRepository() && settings.valid(setting).isPresent()) {
                var text = settings.text(setting);
                var value = setting.name() + (text.isEmpty() ? " is blank" : "=" + Text.head(text, 200));
                report.accept(Finding.ok(slug, value + " (from " + settings.source(setting) + ")"));
            }
        }
    }

    void checkout(Clone clone) {
        var subject = slug + " clone";
        if (Lfs.missingFor(clone)) {
            report.accept(Finding.fail(subject, "it uses Git LFS, and git-lfs is not on PATH", "install git-lfs"));
        }
        report.accept(Finding.of(
                subject,
                "repair its .git/config",
                () -> clone.remote()
                        .redirectingSetting(clone.worktree(0, PROBE))
                        .map(name -> Finding.fail(
                                subject,
                                "its config sets " + name + ", so no push is made",
                                "take that out of its config"))
                        .orElseGet(() -> new Access(clone, target).isItsClone()
                                ? Finding.ok(subject, target.root().toString())
                                : Finding.warn(
                                        subject,
                                        target.root() + " has no remote " + target.remote() + " that leads to " + slug,
                                        "check the path and the remote in REPOS"))));
    }

    void access(Supplier<GitHubRepository> connect, Clone clone) {
        var subject = slug + " token";
        var connected = new ArrayList<GitHubRepository>();
        report.accept(Finding.of(
                subject,
                "check the network and the name in REPOS, and that " + target.token() + " is valid for this repository",
                () -> {
                    connected.add(connect.get());
                    return Finding.ok(subject, "GitHub accepts " + target.token());
                }));
        for (var github : connected) {
            permission("read issues", "Issues", () -> github.issueFeed().ask());
            permission("read pull requests", "Pull requests", () -> github.pullsFrom(PROBE));
            permission("push", "Contents", () -> new Access(clone, target).rehearsePush(PROBE));
            report.accept(Finding.of(slug + " write", grant("Issues"), () -> write(github)));
            report.accept(Finding.of(slug + " base", grant("Contents"), () -> base(github)));
            var account = new AccountChecks(target, github);
            app.ifPresent(signedIn ->
                    report.accept(Finding.of(slug + " App", "run doctor again", () -> account.permissions(signedIn))));
            report.accept(account.notified());
            report.accept(Finding.of(slug + " live issues", grant("Issues"), account::takeover));
            new RulesetChecks(target, github).findings().forEach(report);
            report.accept(Finding.of(
                    slug + " pickup",
                    grant("Issues"),
                    () -> Finding.ok(
                            slug + " pickup",
                            Forecast.of(target.settings(), github, Instant.now())
                                    .text())));
        }
    }

    private void permission(String what, String name, Runnable attempt) {
        var subject = slug + " " + what;
        report.accept(Finding.of(subject, grant(name), () -> {
            attempt.run();
            return Finding.ok(subject, "allowed");
        }));
    }

    private Finding write(GitHubRepository github) {
        var subject = slug + " write";
        return github.writeObstacle()
                .map(obstacle -> switch (obstacle) {
                    case ARCHIVED -> Finding.fail(subject, "the repository is archived", "unarchive it");
                    case ISSUES_OFF -> Finding.fail(subject, "its issues are switched off", "switch them on");
                    case ROLE ->
                        Finding.fail(subject, "the token's account may not write there", "give it the Write role");
                })
                .orElse(
                        Finding.ok(
                                subject,
                                "the repository and the account allow it"
                                        + (app.isPresent()
                                                ? ""
                                                : ". Not tested: that a fine-grained token may write Issues and Pull requests")));
    }

    private Finding base(GitHubRepository github) {
        var tip = github.tip(target.baseBranch());
        if (tip.isEmpty()) {
            return Finding.fail(
                    slug + " base", "GitHub has no branch " + target.baseBranch(), "name its base branch in REPOS");
        }
        report.accept(
                github.checks().of(tip.get()).complete()
                        ? Finding.ok(slug + " read checks", "allowed")
                        : Finding.warn(
                                slug + " read checks",
                                "the token cannot read checks, so the ready ping will not wait for them",
                                "give it read access to Actions and Commit statuses"));
        return Finding.ok(slug + " base", target.baseBranch() + " is at " + Text.head(tip.get(), 7));
    }

    private String grant(String permission) {
        return "give the %s read and write access to %s".formatted(app.isPresent() ? "App" : "token", permission);
    }
}
