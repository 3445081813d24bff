package orchestrator.workflow.late;

import java.util.ArrayList;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.event.LateEvent;
import orchestrator.git.Changes;
import orchestrator.github.Comment;
import orchestrator.github.PullRequest;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.text.Text;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.MoveCheckout;
import orchestrator.workflow.effect.ReportTransfer;
import org.jspecify.annotations.Nullable;

/** No pull request grows past MAX_ADDED_LINES unless an operator agrees. A count that can't be taken is never small. */
public record SizeGate(Pass pass) {
    /** The push, given what must be pinned once it has landed; or the hold or park that takes its place. */
    public Step admit(Candidate candidate, Function<Step, Step> push) {
        var state = pass.state();
        var commit = candidate.commit();
        var damage = damage(commit);
        if (damage.isPresent()) {
            return refuse(
                    "%s in my pinned comment cannot be used, so I have not pushed %s.".formatted(damage.get(), commit),
                    "Restore it from that comment's edit history and reply `/orchestrator continue`, or reply with guidance.");
        }
        var exemption = new Exemption(pass);
        var transfer = exemption.transferTo(candidate);
        if (transfer.isPresent()
                || exemption.covers(commit)
                || owed(commit)
                || (!frozen(commit) && !pass.setting(Setting.DECOMPOSE))) {
            lift();
            LateCycle.retire(state);
            return transfer.map(moved -> push.apply(moved).then(new ReportTransfer()))
                    .orElseGet(() -> push.apply(Step.none()));
        }
        return new Count(pass, candidate).take(measured -> {
            lift();
            return judge(candidate, measured, push);
        });
    }

    private Step judge(Candidate candidate, Late.Frozen measured, Function<Step, Step> push) {
        var state = pass.state();
        var identity = identity(candidate.commit());
        var event = new LateEvent.LateMeasurement(
                LateEvents.of(identity, Optional.of(measured), publication(), Optional.of(Late.Phase.MEASURING)));
        if (measured.oversized()) {
            boolean unauthorized = state.holds(Late.EXEMPT, candidate.commit()) && !state.has(Late.AUTHORIZATION);
            return (unauthorized ? askOperator(measured) : hold(candidate, measured)).emit(event);
        }
        LateCycle.retire(state);
        state.set(Late.RETIRED, identity.cycleId());
        return push.apply(Step.none().emit(event));
    }

    /** Whether the commit is the candidate on record. That of a settled split owes no reading. */
    boolean frozen(String commit) {
        return pass.state().holds(Late.CANDIDATE, commit) && !pass.state().holds(Late.PHASE, Late.Phase.CLEANING_UP);
    }

    /** A debt with a lease has passed the gate before, unless it rests on an exemption, which is asked again. */
    private boolean owed(String commit) {
        var state = pass.state();
        return state.holds(Late.OWED_PUSH, commit)
                && state.has(Late.OWED_PUSH_LEASE)
                && !state.holds(Late.EXEMPT, commit);
    }

    private void lift() {
        if (pass.state().parked(Park.LATE_MEASUREMENT_FAILED)) {
            pass.state().unpark();
        }
    }

    /** The key, of the last push's receipt or of this commit's record, that nothing may be decided on. */
    private Optional<String> damage(String commit) {
        var state = pass.state();
        var faults = new ArrayList<Key<?>>();
        Stream.of(Keys.PUSHED, Keys.PUSHED_OVER, Keys.PUSHED_TO)
                .filter(state::damaged)
                .forEach(faults::add);
        if (state.has(Keys.PUSHED_TO) && !state.has(Keys.PUSHED)) {
            faults.add(Keys.PUSHED);
        }
        if (frozen(commit)) {
            if (state.get(Late.THRESHOLD).isEmpty()) {
                faults.add(Late.THRESHOLD);
            }
            if (state.get(Late.IDENTITY)
                    .filter(id -> id.currentIssue() == pass.number())
                    .isEmpty()) {
                faults.add(Late.IDENTITY);
            }
        }
        return faults.stream().findFirst().map(key -> "`" + key + "`");
    }

    /** Parks on a candidate that cannot be measured as it stands. Nothing is pushed or discarded. */
    public Step refuse(String notice, String wayOut) {
        // A retry would no longer know what the run was built on.
        pass.finishedRun()
                .filter(run -> !run.builtOn().isEmpty())
                .flatMap(run -> pass.findPull().map(PullRequest::head).filter(head -> !head.equals(run.builtOn())))
                .ifPresent(head -> pass.state().set(Late.BYPASSED, head));
        return pass.parks()
                .parkOnce(Park.LATE_MEASUREMENT_FAILED, notice, wayOut)
                .emit(failure(null, null));
    }

    /** The park for a run whose commit is on the pull request already, where no count let it through. */
    public Optional<Step> refuseIfBypassed(Run run) {
        var head = pass.pull().head();
        if (!run.committed()
                || !head.equals(run.headAfter())
                || head.equals(run.builtOn())
                || pass.state().holds(Keys.PUSHED, head)) {
            return Optional.empty();
        }
        pass.state().set(Late.BYPASSED, head);
        return Optional.of(
                refuse(
                        "#%d moved to the developer's commit %s during its run. I did not push it, so it has not been measured."
                                .formatted(pass.pull().number(), head),
                        "Check who pushed it. Then reply `/orchestrator continue` to have it reviewed, or reply with guidance."));
    }

    /** What a notice says about letting a commit through. */
    public static String howToAuthorize(String commit) {
        return "To publish it whole, reply with this line alone:\n\n`/orchestrator authorize-oversized %s`\n\nOr reply with guidance, and the developer will revise it."
                .formatted(commit);
    }

    /** What the whole pull request would add with this commit at its head. */
    public Late.Frozen measure(String base, String commit) {
        return new Late.Frozen(
                commit,
                base,
                pass.setting(Setting.MAX_ADDED_LINES),
                new Changes(pass.project().git(), base, commit).addedLines());
    }

    /** Older versions of the original exempted a commit on the adjudicator's word alone. */
    private Step askOperator(Late.Frozen measured) {
        return pass.parks()
                .park(
                        Park.LATE_UNAUTHORIZED_EXEMPTION,
                        ":straight_ruler: %s adds %d lines against a ceiling of %d. It was ruled one change, but no operator has authorized it."
                                .formatted(measured.candidateSha(), measured.additions(), measured.threshold()),
                        Text.paragraphs(
                                howToAuthorize(measured.candidateSha()),
                                Markers.of("unauthorized-exemption-parked:issue=%d:candidate=%s"
                                        .formatted(pass.number(), measured.candidateSha()))));
    }

    private Step hold(Candidate candidate, Late.Frozen measured) {
        var state = pass.state();
        var publication = publication();
        freeze(candidate.commit());
        state.clear(Late.AUTHORIZATION, Keys.VERDICT);
        state.set(Late.FROZEN, measured);
        state.set(Late.BASELINE, baseline(pass, state.mark(Keys.ISSUE_READ)));
        candidate.bookkeeping().accept(state);
        var where = publication
                .map(over -> " #%d stays at %s.".formatted(over.publishedPrNumber(), over.publishedSha()))
                .orElse("");
        return Step.none()
                .then(new MoveCheckout(candidate.checkout(), candidate.commit()))
                .say(
                        ":straight_ruler: With %s this change adds %d lines, and the ceiling is %d, so I have not pushed it.%s An adjudicator will now see whether it can be split."
                                .formatted(candidate.commit(), measured.additions(), measured.threshold(), where))
                .moveTo(Label.DECOMPOSING);
    }

    /** The title, the body and the comments up to a watermark, as a late cycle keeps them. */
    public static Late.Baseline baseline(Pass pass, long watermark) {
        var comments = pass.conversation().counted().stream()
                .filter(comment -> comment.id() <= watermark)
                .map(Comment::body)
                .toList();
        return Late.Baseline.of(pass.issue().title(), pass.issue().body(), comments, watermark);
    }

    /** Makes the commit the candidate of a cycle, in place of any other. */
    void freeze(String commit) {
        var state = pass.state();
        var identity = identity(commit);
        LateCycle.retire(state);
        state.clear(Late.RETIRED);
        state.set(Late.IDENTITY, identity);
        state.set(Late.CANDIDATE, commit);
        state.set(Late.THRESHOLD, pass.setting(Setting.MAX_ADDED_LINES));
        state.set(Late.PHASE, Late.Phase.MEASURING);
        state.put(Late.PUBLICATION, publication());
    }

    LateEvent failure(@Nullable String step, @Nullable String detail) {
        var state = pass.state();
        var facts = LateEvents.of(
                identity(state.get(Late.CANDIDATE).orElse("")),
                state.get(Late.FROZEN),
                publication(),
                Optional.of(Late.Phase.MEASURING));
        return new LateEvent.LateFailure(facts, "measurement_failed", step, detail);
    }

    /** The generation that a commit is frozen in, or the one that it would begin. */
    Late.Identity identity(String commit) {
        var state = pass.state();
        var ancestry = state.get(Late.ANCESTRY);
        var depth = state.damaged(Late.ANCESTRY)
                ? null
                : ancestry.map(Late.Ancestry::depth).orElse(0);
        return state.get(Late.IDENTITY)
                .filter(identity -> identity.currentIssue() == pass.number())
                .map(identity -> frozen(commit) ? identity : identity.nextGeneration())
                .orElse(new Late.Identity(
                        state.count(Late.RETIRED) + 1,
                        1,
                        ancestry.map(Late.Ancestry::rootIssue).orElse(pass.number()),
                        pass.number(),
                        depth));
    }

    private Optional<Late.Publication> publication() {
        return pass.label()
                .filter(stage -> stage.published() && pass.findPull().isPresent())
                .map(stage -> new Late.Publication(
                        true, stage, pass.pull().number(), pass.pull().head()));
    }
}
