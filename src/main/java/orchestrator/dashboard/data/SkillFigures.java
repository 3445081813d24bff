package orchestrator.dashboard.data;

import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Which skills the selected runs were offered, and which they loaded. */
public final class SkillFigures {
    /** A role on a backend. */
    public record Cast(String role, String backend) {
        @Override
        public String toString() {
            return role + " · " + backend;
        }
    }

    /** How many of a cast's runs there were, how many loaded any skill, and how many loaded each. */
    public static final class Loads {
        public long runs;
        public long loading;
        public final Map<String, Long> bySkill = new HashMap<>();
    }

    /** How many sessions were offered a skill, and how many loaded it. */
    public static final class Adoption {
        public String level = "";
        public long offered;
        public long loaded;
    }

    private record Session(IssueFacts issue, long id) {}

    public final Map<Cast, Loads> casts =
            new TreeMap<>(Comparator.comparing(Cast::role).thenComparing(Cast::backend));

    /** Also the skills of the repositories' catalogs that no run met. */
    public final Map<String, Adoption> skills = new TreeMap<>();

    public SkillFigures(Facts facts, Selection selection, List<Fact> runs) {
        // Few runs differ in their skills, and equal sets are shared: count them first, and look into each once.
        var alike = new IdentityHashMap<Fact.Traits, IdentityHashMap<Fact.SkillSet, Long>>();
        var unions = new IdentityHashMap<Fact.SkillSet, IdentityHashMap<Fact.SkillSet, Fact.SkillSet>>();
        var sessions = new HashMap<Session, Fact.SkillSet>();
        for (var run : runs) {
            var met = run.spend().skills();
            alike.computeIfAbsent(run.traits(), any -> new IdentityHashMap<>()).merge(met, 1L, Long::sum);
            if (!met.empty()) {
                // A run with no session is one of its own.
                long id = run.spend().session() == 0
                        ? Long.MIN_VALUE + run.position()
                        : run.spend().session();
                sessions.merge(
                        new Session(run.issue(), id),
                        met,
                        (earlier, later) -> unions.computeIfAbsent(earlier, any -> new IdentityHashMap<>())
                                .computeIfAbsent(later, earlier::and));
            }
        }
        alike.forEach((traits, sets) -> sets.forEach((met, count) -> countRuns(traits, met, count)));
        var sessionsAlike = new IdentityHashMap<Fact.SkillSet, Integer>();
        sessions.values().forEach(met -> sessionsAlike.merge(met, 1, Integer::sum));
        sessionsAlike.forEach(this::count);
        facts.catalogs().forEach((repo, catalog) -> {
            if (selection.takes(Facet.REPO, repo)) {
                count(catalog, 0);
            }
        });
    }

    private void countRuns(Fact.Traits traits, Fact.SkillSet met, long runs) {
        var loads = casts.computeIfAbsent(new Cast(traits.role(), traits.backend()), cast -> new Loads());
        loads.runs += runs;
        loads.loading += met.loaded().isEmpty() ? 0 : runs;
        met.loaded().forEach(skill -> loads.bySkill.merge(skill, runs, Long::sum));
    }

    private void count(Fact.SkillSet met, int sessions) {
        met.offered().forEach((name, level) -> {
            var skill = skill(name);
            skill.offered += sessions;
            // Hosts can disagree, and the answer must not depend on who was counted last.
            skill.level = level.compareTo(skill.level) > 0 ? level : skill.level;
        });
        for (var name : met.loaded()) {
            skill(name).loaded += sessions;
            skill(name).offered += met.offered().containsKey(name) ? 0 : sessions;
        }
    }

    private Adoption skill(String name) {
        return skills.computeIfAbsent(name, any -> new Adoption());
    }
}
