package orchestrator.stage.base;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import orchestrator.agent.Ending;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.git.Worktree;
import orchestrator.stage.base.Rounds.Outcome;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.text.Text;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.ForkPoint;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.conversation.Quoted;
import orchestrator.workflow.reply.ReportReply;

/** Resolving conflict: the branch is rebased onto the base, by the developer where git can't, and reviewed again. */
public final class ResolvingConflict implements Stage {
    static final String NOTHING_LEFT = "The base already has all of its changes, so it can probably be closed.";

    private static final int MAX_FILES = 20;

    @Override
    public Step next(Pass pass) {
        pass.state().unparkPing();
        var parks = pass.parks();
        return parks.afterGit(
                () -> fetch(pass),
                Park.FETCH_FAILED,
                "I could not fetch `" + pass.branch() + "` and its base.",
                fetched -> parks.afterGit(
                        () -> Placement.local(pass),
                        Park.UNREADABLE_HEAD,
                        "I could not read the checkout's HEAD.",
                        local -> parks.afterGit(
                                () -> Placement.of(pass, local),
                                Park.UNREADABLE_DIVERGENCE,
                                "I could not compare the checkout with the pull request.",
                                placement -> parks.afterGit(
                                        () -> place(pass, placement),
                                        Park.UNREADABLE_WORKTREE,
                                        "I could not read the checkout.",
                                        step -> step))));
    }

    @Override
    public Step after(Run run, Pass pass) {
        var developer = pass.developer();
        var worktree = pass.checkouts().open();
        boolean reports = run.task() == Task.DRIFT || pass.reports().owed();
        boolean cutOff = run.ended(Ending.OUT_OF_QUOTA, Ending.PROVIDER_FAILED, Ending.SIGNED_OUT);
        if (run.ended(Ending.TIMED_OUT) || (cutOff && (reports || worktree.rebasing() || !developer.tidy()))) {
            if (reports
                    && run.committed()
                    && (!run.ended(Ending.TIMED_OUT) || pass.reports().owed())) {
                pass.reports().oweForNewWork();
            }
            return developer.parkOn(run);
        }
        if (worktree.rebasing()) {
            return parkOpenRebase(
                    pass, run.spoke() ? pass.quoting().words(run.outcome().reply()) : run.trouble(pass));
        }
        var head = worktree.head();
        var delivery = new Rounds(pass).delivery(Outcome.DRIFT_RESOLVED);
        boolean unpushed = delivery.unpushed();
        if (unpushed && pass.history().contains(pass.checkouts().base(), head)) {
            pass.checkouts().confirmPull();
            return parkEmptied(pass);
        }
        var builtOn = Placement.replaceable(pass, run);
        boolean reported = !(ReportReply.of(run.outcome()) instanceof ReportReply.None);
        if (reports || (reported && run.task() == Task.REPLY && !unpushed)) {
            if (reported) {
                pass.state().set(Rounds.REPORTED, head);
            }
            return delivery.after(builtOn(run, builtOn));
        }
        // Skipping the last conflicted commit ends the rebase where the run found HEAD.
        return unpushed && (run.committed() || run.task() == Task.CONFLICT)
                ? developer
                        .parkIfUntidy(Park.UNTIDY_RUN)
                        .orElseGet(() -> new Rounds(pass).publish(Candidate.of(head, builtOn), Outcome.AGENT_RESOLVED))
                : developer.parkOn(run);
    }

    private static String fetch(Pass pass) {
        try {
            pass.checkouts().pullHead();
            return pass.checkouts().base();
        } finally {
            pass.checkouts().confirmPull();
        }
    }

    private static Step place(Pass pass, Placement placement) {
        var state = pass.state();
        if (placement == Placement.OVERTAKEN) {
            return parkOvertaken(pass);
        }
        var worktree = pass.checkouts().open();
        boolean level = placement == Placement.LEVEL && !worktree.rebasing();
        var settled = level ? new Rounds(pass).settled() : Optional.<Step>empty();
        if (settled.isPresent()) {
            return settled.get();
        }
        if (pass.conversation().edited() && placement == Placement.LEVEL) {
            return resuming(
                    pass,
                    () -> pass.developer()
                            .onDrift(pass.pull().number(), pass.conversation().unread()));
        }
        if (level && pass.reports().publishable() && !state.parked(Park.REPORT_UNDELIVERABLE) && reportIsOfHead(pass)) {
            return pass.reports().publish(pass.pull().head()).again();
        }
        if (!level && state.has(Keys.CONFLICT_SETTLED) && !state.parked() && !worktree.rebasing()) {
            // There is one record of an uncounted round, so it is paid before a reply can begin another.
            return recover(pass);
        }
        if (state.parked()) {
            return await(pass);
        }
        if (pass.conversation().drifted() && pass.conversation().unread().hasWords()) {
            // A reply to a refused push: the developer hears it before that commit is tried again.
            return await(pass);
        }
        if (worktree.rebasing()) {
            return state.holds(Keys.CONFLICT_FROM, pass.pull().head())
                    ? resolve(pass, worktree.conflictedFiles())
                    : parkOpenRebase(pass, "");
        }
        return level ? attempt(pass) : recover(pass);
    }

    /** Whatever this stage makes is force-pushed, so nothing runs over someone's push, not even on a reply. */
    private static Step parkOvertaken(Pass pass) {
        return pass.parks()
                .parkOnce(
                        Park.DIVERGED_BRANCH,
                        "The pull request is at " + pass.pull().head()
                                + ", which the checkout lacks: someone has pushed to it. I have overwritten nothing.",
                        "Change the label to `workflow:validating` and reply here, and the developer will take their commits in. Or bring them into the issue's worktree yourself, and then reply.");
    }

    private static Step await(Pass pass) {
        return pass.parks()
                .await(
                        input -> onReply(pass, input, "conflict-reply", "drift"),
                        input -> onReply(pass, input, "conflict-retry", "conflict-retry-report"),
                        Step::none);
    }

    private static Step onReply(Pass pass, Input input, String prompt, String promptWithReport) {
        boolean reports = pass.reports().owed();
        var read = input.hasWords() || reports ? input.quoted() : input.leadingControls();
        // Only the drift prompt shows an edit, so after the other one it is still to be answered.
        var quoted = pass.conversation().edited() && !reports ? read.commentsOnly() : read;
        return resuming(
                pass,
                () -> pass.developer()
                        .resume(
                                Task.REPLY,
                                reports ? promptWithReport : prompt,
                                Map.of("replies", Text.blockquote(input.text()), "pull_comments", ""),
                                quoted));
    }

    /** A dirty tree is the developer's to tidy, but it is not resumed over one that can't be read. */
    private static Step resuming(Pass pass, Supplier<Step> launch) {
        pass.checkouts().open().changes();
        Placement.begin(pass);
        return launch.get();
    }

    /** Pushes commits that an earlier pass left in the checkout. */
    private static Step recover(Pass pass) {
        var head = pass.checkouts().open().head();
        var rounds = new Rounds(pass);
        return pass.developer().parkIfUntidy(Park.DIRTY_WORKTREE).orElseGet(() -> {
            if (pass.history().contains(pass.checkouts().base(), head)) {
                return parkEmptied(pass);
            }
            Placement.begin(pass);
            if (!pass.reports().owed()) {
                return rounds.publish(Candidate.of(head, pass.pull().head()), Outcome.RECOVERED_PUSH);
            }
            var delivery = rounds.delivery(Outcome.RECOVERED_PUSH);
            return pass.reports().publishable() && reportIsOfHead(pass)
                    ? delivery.publish(pass.pull().head())
                    : delivery.unreported("The checkout has commits that no report covers.");
        });
    }

    /** Only a new attempt is capped: all that comes before it finishes work that is already done. */
    private static Step attempt(Pass pass) {
        var head = pass.pull().head();
        int rounds = pass.state().count(Keys.CONFLICT_ROUND);
        if (pass.reports().saved().isPresent()) {
            return pass.reports()
                    .parkUndeliverable("The developer's report was written for other requirements or another head.");
        }
        if (rounds >= pass.setting(Setting.MAX_CONFLICT_ROUNDS)) {
            return pass.parks()
                    .park(
                            Park.CONFLICT_CAP,
                            ":no_entry: #%d has had %d conflict rounds, and %s needs another."
                                    .formatted(pass.pull().number(), rounds, head),
                            "Reply here to have the developer rebase it once more, or rebase it yourself and change the label to `workflow:validating`.");
        }
        return pass.developer().parkIfUntidy(Park.DIRTY_WORKTREE).orElseGet(() -> rebase(pass, head));
    }

    private static Step rebase(Pass pass, String head) {
        var base = pass.checkouts().base();
        var worktree = pass.checkouts().open();
        var fork = new ForkPoint(pass);
        var rebase = fork.upToDate(head) ? new Worktree.Rebase.Clean(head) : worktree.trial(base, fork.upstream(head));
        if (rebase instanceof Worktree.Rebase.Conflicted) {
            if (!pass.state().holds(Keys.CONFLICT_FROM, head)) {
                // Pinned before the branch is touched, so that a later pass knows which head the checkout may replace.
                Placement.begin(pass);
                return Step.none().again();
            }
            rebase = worktree.rebase(base, fork.upstream(head));
        }
        var facts = pass.facts(head);
        if (rebase instanceof Worktree.Rebase.Conflicted conflicted) {
            pass.emit(new Event.MergeAttempt(facts, "base_rebase", "conflict"));
            return resolve(pass, conflicted.files());
        }
        if (rebase instanceof Worktree.Rebase.Failed failed) {
            pass.emit(new Event.MergeAttempt(facts, "base_rebase", "failed"));
            worktree.abortRebase();
            return pass.parks()
                    .park(
                            Park.REBASE_FAILED_NO_FILES,
                            "The rebase failed with no conflicted file:\n\n"
                                    + pass.quoting().output(failed.reason()));
        }
        pass.emit(new Event.MergeAttempt(facts, "base_rebase", "success"));
        var commit = ((Worktree.Rebase.Clean) rebase).commit();
        if (commit.equals(head)) {
            return new Rounds(pass).handOn(head, Outcome.BASE_UP_TO_DATE.wireName());
        }
        return commit.equals(base)
                ? parkEmptied(pass)
                : new Rounds(pass)
                        .publish(Candidate.of(commit, head).rewriting(worktree.head()), Outcome.BASE_REBASED_CLEAN);
    }

    private static Step resolve(Pass pass, List<String> files) {
        var listed = files.stream()
                        .limit(MAX_FILES)
                        .map(file -> "- " + Text.code(file))
                        .collect(joining("\n"))
                + (files.size() > MAX_FILES ? "\n- and " + (files.size() - MAX_FILES) + " more" : "");
        return pass.developer()
                .resume(
                        Task.CONFLICT,
                        files.isEmpty() ? "conflict-retry" : "conflict",
                        Map.of("count", files.size(), "files", listed),
                        Quoted.NOTHING);
    }

    private static boolean reportIsOfHead(Pass pass) {
        return pass.state().get(Rounds.REPORTED).stream()
                .allMatch(pass.checkouts().open().head()::equals);
    }

    private static Step parkOpenRebase(Pass pass, String words) {
        return pass.parks()
                .park(
                        Park.REBASE_IN_PROGRESS,
                        Text.paragraphs("The rebase is left half done, so nothing was pushed.", words));
    }

    /** GitHub closes a pull request that has no commits, and its branch would then be deleted. */
    private static Step parkEmptied(Pass pass) {
        return pass.parks()
                .park(
                        Park.REBASE_FAILED_NO_FILES,
                        "The rebase leaves no commit of #%d, so I did not push it. %s"
                                .formatted(pass.pull().number(), NOTHING_LEFT),
                        "Close it, or reply here to tell the developer what is still to do.");
    }

    /** A run may begin in the middle of a rebase, where its own HEAD does not show what it is built on. */
    private static Run builtOn(Run run, String head) {
        return new Run(
                run.launch(),
                run.label(),
                run.number(),
                run.fingerprint(),
                run.spec(),
                run.resumed(),
                run.requirements(),
                run.headBefore(),
                head,
                run.headAfter(),
                run.outcome());
    }
}
