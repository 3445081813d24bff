package orchestrator.daemon;

import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.workflow.Project;

/** What the sinks hear of a repository once a tick. */
record TickReport(Project project) {
    void emit() {
        project.services().events().emit(new Events.Origin(project.target().slug(), 0, null), new Event.Ticked());
    }
}
