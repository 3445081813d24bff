package orchestrator.sizegate;

import java.util.Optional;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.View;
import orchestrator.event.Events;
import orchestrator.event.LateEvent;
import orchestrator.state.Label;

/** Emits the event of an exemption that has moved, unless that has been done. As a step's last effect it does so once. */
public record ReportTransfer() implements Effect {
    @Override
    public boolean askedAgainIfLost(View view) {
        var exemption = ExemptionState.of(view);
        return exemption.unreportedProof().isPresent() && exemption.rewrite().isPresent();
    }

    @Override
    public void perform(Pass pass) {
        var exemption = ExemptionState.of(pass);
        exemption
                .unreportedProof()
                .ifPresent(proof -> exemption.rewrite().ifPresent(rewrite -> {
                    var facts = GateEvents.facts(
                            new SizeGate(pass.view()).cycleFor(rewrite.toSha()),
                            Optional.of(new Measurement(rewrite.toSha(), rewrite.toBaseSha(), null, null)),
                            Optional.of(rewrite.sourceStage())
                                    .filter(Label::published)
                                    .map(stage -> new Publication(true, stage, rewrite.prNumber(), rewrite.lease())),
                            Optional.empty());
                    pass.emit(
                            new Events.Origin(
                                    pass.view().target().slug(),
                                    pass.number(),
                                    rewrite.sourceStage().stage()),
                            new LateEvent.LateTransfer(
                                    facts, rewrite.kind(), proof, rewrite.fromSha(), rewrite.fromBaseSha()));
                    pass.record(ExemptionState.reported());
                }));
    }
}
