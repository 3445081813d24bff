package orchestrator.dashboard.data;

import java.util.Comparator;
import java.util.HashMap;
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
        var sessions = new HashMap<Session, Fact.SkillSet>();
        for (var run : runs) {
            var met = run.spend().skills();
            var loads = casts.computeIfAbsent(
                    new Cast(run.traits().role(), run.traits().backend()), cast -> new Loads());
            loads.runs++;
            loads.loading += met.loaded().isEmpty() ? 0 : 1;
            met.loaded().forEach(skill -> loads.bySkill.merge(skill, 1L, Long::sum));
            if (!met.empty()) {
                // A run with no session is one of its own.
                long id = run.spend().session() == 0
                        ? Long.MIN_VALUE + run.position()
                        : run.spend().session();
                sessions.merge(new Session(run.issue(), id), met, Fact.SkillSet::and);
            }
        }
        sessions.values().forEach(session -> count(session, 1));
        facts.catalogs().forEach((repo, catalog) -> {
            if (selection.takes(Facet.REPO, repo)) {
                count(catalog, 0);
            }
        });
    }

    private void count(Fact.SkillSet met, int sessions) {
        met.offered().forEach((name, level) -> {
            var skill = skill(name);
            skill.offered += sessions;
            skill.level = level.isEmpty() ? skill.level : level;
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
