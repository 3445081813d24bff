package orchestrator.workflow.effect;

import orchestrator.workflow.Pass;
import orchestrator.workflow.late.Exemption;

/** Emits the event of an exemption that has moved, if it is still owed. As a step's last effect it does so once. */
public record ReportTransfer() implements Effect {
    @Override
    public void perform(Pass pass) {
        new Exemption(pass).reportTransfer();
    }
}
