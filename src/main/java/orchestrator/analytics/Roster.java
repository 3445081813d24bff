package orchestrator.analytics;

import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import orchestrator.agent.UsageLimit;
import orchestrator.config.Configuration;
import orchestrator.event.IssueKey;
import orchestrator.text.Text;

/**
 * The hosts that share a database, and who has what. A host that is alone has {@link #NONE}.
 *
 * @param owners the name of each issue's host, by its repository in lower case
 * @param spentElsewhere today, by each of the other hosts
 * @param limits those that this host's account has met on any of them
 */
public record Roster(
        List<Member> members,
        Map<IssueKey, String> owners,
        List<DailySpend.Today> spentElsewhere,
        List<UsageLimit> limits) {
    public static final Roster NONE = new Roster(List.of(), Map.of(), List.of(), List.of());

    public enum State {
        RUNNING,
        /** It has missed some renewals, and will lose its issues if that goes on. */
        SILENT,
        /** It stopped cleanly. */
        STOPPED,
        GONE
    }

    /**
     * One host.
     *
     * @param ownsUntil when its issues go to the others, unless it is heard from
     * @param kept the refs in its clones that keep unpushed commits of issues that were taken from it
     */
    public record Member(
            String name,
            boolean thisHost,
            State state,
            Instant seenAt,
            Instant ownsUntil,
            int slots,
            int running,
            int issues,
            List<String> kept) {
        /** How it is doing, for a person. The function words the time between two moments. */
        public String summary(Instant now, BiFunction<Instant, Instant, String> span) {
            var has = issues + (issues == 1 ? " issue" : " issues");
            return state == State.RUNNING
                    ? "%s, %d of %d slots in use".formatted(has, running, slots)
                    : "last heard %s ago, %s%s"
                            .formatted(
                                    span.apply(seenAt, now),
                                    has,
                                    issues > 0 && ownsUntil.isAfter(now)
                                            ? ", to be taken over in " + span.apply(now, ownsUntil)
                                            : "");
        }
    }

    public Optional<String> ownerOf(IssueKey issue) {
        return Optional.ofNullable(owners.get(new IssueKey(Text.lower(issue.repo()), issue.number())));
    }

    /** Of all hosts together. */
    public DailySpend spend(Configuration configuration, Clock clock) {
        return new DailySpend(configuration, clock, (day, own) -> spentElsewhere);
    }
}
