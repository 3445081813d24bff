package orchestrator.sizegate;

import static java.util.stream.Collectors.joining;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.Peers;
import orchestrator.process.FileLock;
import orchestrator.process.Unavailable;
import orchestrator.split.SplitLedger;
import orchestrator.state.Markers;
import orchestrator.text.Text;

/** Says once that a close has cancelled the cycle. Polls and passes, of any daemon and host, take turns at that. */
public record NoteClose() implements Effect {
    @Override
    public void perform(Pass pass) {
        Cycle.of(pass)
                .ifPresent(cycle -> pass.project()
                        .claims()
                        .peers()
                        .exclusively(Peers.Purpose.CLOSE_NOTICE, pass.number(), () -> {
                            tell(pass, cycle);
                            return true;
                        }));
    }

    private static void tell(Pass pass, Cycle cycle) {
        int number = pass.number();
        var file = pass.project()
                .claims()
                .worktreesDir()
                .resolve(".close-receipts/repo-%d-issue-%d.lock"
                        .formatted(pass.github().id(), number));
        var lock = FileLock.tryExclusive(file)
                .orElseThrow(() -> new Unavailable("the close of #" + number + " is being recorded by another poll"));
        try (lock) {
            pass.readings().rereadThread();
            pass.record(
                    number,
                    pass.view()
                            .said(number, cycle.closeReceipt())
                            .orElseGet(() -> pass.github().comment(number, Markers.signed(notice(pass, cycle)))));
        }
    }

    private static String notice(Pass pass, Cycle cycle) {
        var children = SplitLedger.of(pass).consumers().stream()
                .map(child -> "#" + child)
                .collect(joining(", "));
        return Text.paragraphs(
                ":no_entry_sign: This issue was closed, so I have given up its oversized change (attempt %d). To start afresh once it is labelled `rejected`, reopen it and take that label off."
                        .formatted(cycle.identity().cycleId()),
                children.isEmpty()
                        ? ""
                        : "That label, and the deletion of the saved work, wait until these sub-issues are closed: %s."
                                .formatted(children),
                cycle.closeReceipt());
    }
}
