package orchestrator.workflow;

import java.util.Map;
import java.util.Optional;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.ReadState;
import orchestrator.conversation.ShowSeen;
import orchestrator.conversation.Surface;
import orchestrator.delivery.AnnounceRebase;
import orchestrator.delivery.ForgetWork;
import orchestrator.delivery.ReplyInThread;
import orchestrator.engine.Branch;
import orchestrator.engine.CloseIssue;
import orchestrator.engine.Effect;
import orchestrator.engine.Features;
import orchestrator.engine.Greet;
import orchestrator.engine.MoveLabel;
import orchestrator.engine.Note;
import orchestrator.engine.Pass;
import orchestrator.engine.Pin;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.github.Comment;
import orchestrator.legacy.ResumeRebase;
import orchestrator.publish.AbandonPull;
import orchestrator.publish.DeleteBranch;
import orchestrator.publish.DescribePull;
import orchestrator.publish.FollowBase;
import orchestrator.publish.KeepCommit;
import orchestrator.publish.KeepWork;
import orchestrator.publish.MoveCheckout;
import orchestrator.publish.OpenPull;
import orchestrator.publish.ProveCheckout;
import orchestrator.publish.ProveUnchanged;
import orchestrator.publish.Push;
import orchestrator.publish.RemoveCheckout;
import orchestrator.publish.ResetCheckout;
import orchestrator.review.FixRound;
import orchestrator.review.Ping;
import orchestrator.review.PublishEvidence;
import orchestrator.review.PublishReport;
import orchestrator.review.ShowVerifyResult;
import orchestrator.review.WhileApproved;
import orchestrator.sizegate.CancelState;
import orchestrator.sizegate.ClosePull;
import orchestrator.sizegate.Closes;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.HoldPull;
import orchestrator.sizegate.NoteClose;
import orchestrator.sizegate.ProveOpen;
import orchestrator.sizegate.PushSnapshot;
import orchestrator.sizegate.Reclaim;
import orchestrator.sizegate.ReportTransfer;
import orchestrator.split.CreateChild;
import orchestrator.split.ListChildren;
import orchestrator.split.SeedChild;
import orchestrator.stage.conflict.BeginRebase;
import orchestrator.stage.guard.CommandHints;
import orchestrator.stage.pickup.LabelFirst;
import orchestrator.stage.planning.FinishChild;
import orchestrator.stage.planning.ReleaseChild;
import orchestrator.standing.StatusText;
import orchestrator.state.Label;

/** The features, as the engine needs to know them. */
enum AllFeatures implements Features {
    INSTANCE;

    /** The names are a stored format. A class may be renamed; its name here may not. */
    @Override
    public Map<String, Class<? extends Effect>> effects() {
        return Map.ofEntries(
                Map.entry("Pin", Pin.class),
                Map.entry("Note", Note.class),
                Map.entry("Greet", Greet.class),
                Map.entry("LabelFirst", LabelFirst.class),
                Map.entry("PostComment", PostComment.class),
                Map.entry("ReplyInThread", ReplyInThread.class),
                Map.entry("ShowSeen", ShowSeen.class),
                Map.entry("MoveLabel", MoveLabel.class),
                Map.entry("CloseIssue", CloseIssue.class),
                Map.entry("Push", Push.class),
                Map.entry("OpenPull", OpenPull.class),
                Map.entry("DescribePull", DescribePull.class),
                Map.entry("DeleteBranch", DeleteBranch.class),
                Map.entry("MoveCheckout", MoveCheckout.class),
                Map.entry("FollowBase", FollowBase.class),
                Map.entry("ResetCheckout", ResetCheckout.class),
                Map.entry("RemoveCheckout", RemoveCheckout.class),
                Map.entry("KeepCommit", KeepCommit.class),
                Map.entry("KeepWork", KeepWork.class),
                Map.entry("AbandonPull", AbandonPull.class),
                Map.entry("ForgetWork", ForgetWork.class),
                Map.entry("ProveCheckout", ProveCheckout.class),
                Map.entry("Unchanged", ProveUnchanged.class),
                Map.entry("PublishReport", PublishReport.class),
                Map.entry("PublishEvidence", PublishEvidence.class),
                Map.entry("Provided", WhileApproved.class),
                Map.entry("Ping", Ping.class),
                Map.entry("ShowVerifyResult", ShowVerifyResult.class),
                Map.entry("AnnounceRebase", AnnounceRebase.class),
                Map.entry("BeginRebase", BeginRebase.class),
                Map.entry("ResumeRebase", ResumeRebase.class),
                Map.entry("CreateChild", CreateChild.class),
                Map.entry("SeedChild", SeedChild.class),
                Map.entry("ListChildren", ListChildren.class),
                Map.entry("ReleaseChild", ReleaseChild.class),
                Map.entry("FinishChild", FinishChild.class),
                Map.entry("HoldPull", HoldPull.class),
                Map.entry("ClosePull", ClosePull.class),
                Map.entry("PushSnapshot", PushSnapshot.class),
                Map.entry("Reclaim", Reclaim.class),
                Map.entry("ProveOpen", ProveOpen.class),
                Map.entry("ReportTransfer", ReportTransfer.class),
                Map.entry("NoteClose", NoteClose.class),
                Map.entry("AnnounceContribution", AnnounceContribution.class));
    }

    @Override
    public String requirements(View view) {
        return new Conversation(view).requirements().hash();
    }

    @Override
    public boolean closeCancels(View view) {
        return GateState.of(view).hasCycle();
    }

    @Override
    public boolean cancelled(View view) {
        return CancelState.of(view).cancelled() || new Closes(view).seen();
    }

    @Override
    public Event parkEvent(View view, Step.Parked parked) {
        return new ParkEvent(view).of(parked.park(), parked.dirtyFiles());
    }

    @Override
    public String status(View view, Optional<Label> label, Step step) {
        return StatusText.of(view, label, step);
    }

    @Override
    public Optional<PostComment> answer(View view) {
        return CommandHints.next(view);
    }

    @Override
    public void posted(Pass pass, PostComment.Purpose purpose, Comment comment) {
        switch (purpose) {
            case PLAIN -> {}
            case GREETING -> pass.record(ReadState.greeted(comment.id()));
            case BARRIER -> pass.record(ReadState.read(Surface.ISSUE, comment.id()));
            case FINDINGS -> pass.record(FixRound.findingsPosted(comment.id()));
            case NOTICE -> {
                // A reply may have landed just below the notice.
                pass.readings().rereadThread();
                pass.record(new Conversation(pass.view()).ownCommentsRead());
                if (pass.view().wears(Label.IN_REVIEW) && Branch.of(pass).pull().isPresent()) {
                    pass.record(new Conversation(pass.view()).pullWatermarkCarried());
                }
            }
        }
    }
}
