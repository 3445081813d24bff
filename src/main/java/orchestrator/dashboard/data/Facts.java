package orchestrator.dashboard.data;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import orchestrator.analytics.AnalyticsRecord;
import orchestrator.event.IssueKey;

/** Every record of one source, in memory and in the form that the pages ask about. Not for two threads at once. */
public final class Facts {
    /** Enough for a record that is a run, with room left to make a page. */
    private static final int HEAP_BYTES_EACH = 200;

    private final long limit;
    private final List<Fact> all = new ArrayList<>();
    private final Map<IssueKey, IssueFacts> issues = new LinkedHashMap<>();
    private final Map<Fact.Traits, Fact.Traits> traits = new HashMap<>();
    private final Map<Fact.SkillSet, Fact.SkillSet> skills = new HashMap<>();
    private final Map<String, Fact.SkillSet> catalogs = new TreeMap<>();
    private long oldest = Long.MAX_VALUE;
    private long newest = Long.MIN_VALUE;
    private long skipped;
    private long forgotten;

    Facts() {
        this(Runtime.getRuntime().maxMemory() / HEAP_BYTES_EACH);
    }

    Facts(long limit) {
        this.limit = limit;
    }

    /** Counts the record as skipped if it is not sound. */
    Optional<Fact> add(long position, JsonNode json) {
        try {
            return Optional.of(add(position, AnalyticsRecord.of(json)));
        } catch (AnalyticsRecord.Malformed e) {
            skipped++;
            return Optional.empty();
        }
    }

    void clear() {
        Stream.of(issues, traits, skills, catalogs).forEach(Map::clear);
        all.clear();
        oldest = Long.MAX_VALUE;
        newest = Long.MIN_VALUE;
        skipped = 0;
        forgotten = 0;
    }

    public List<Fact> all() {
        return Collections.unmodifiableList(all);
    }

    public Optional<IssueFacts> issue(IssueKey key) {
        return Optional.ofNullable(issues.get(key));
    }

    public Collection<IssueFacts> issues() {
        return issues.values();
    }

    /** The values that a filter can choose from. */
    public SortedSet<String> values(Facet facet) {
        var values = new TreeSet<String>();
        if (facet == Facet.REPO) {
            issues.keySet().forEach(key -> values.add(key.repo()));
        } else {
            traits.keySet().forEach(each -> values.add(facet.of("", each)));
        }
        values.remove("");
        return values;
    }

    public Optional<Instant> oldest() {
        return all.isEmpty() ? Optional.empty() : Optional.of(Instant.ofEpochSecond(oldest));
    }

    public Optional<Instant> newest() {
        return all.isEmpty() ? Optional.empty() : Optional.of(Instant.ofEpochSecond(newest));
    }

    /** Lines that are no records. */
    public long skipped() {
        return skipped;
    }

    /** The earliest records, which memory had no room for. */
    public long forgotten() {
        return forgotten;
    }

    public boolean hasSamples() {
        return issues.values().stream().anyMatch(IssueFacts::sample);
    }

    /** The latest catalog of each repository. */
    Map<String, Fact.SkillSet> catalogs() {
        return catalogs;
    }

    private Fact add(long position, AnalyticsRecord record) {
        if (all.size() >= limit) {
            forgetEarliest();
        }
        var fields = record.fields();
        var usage = record.event().equals(Fact.RUN) ? fields : fields.path("run_usage");
        var issue = issueOf(record);
        var fact = new Fact(
                record.at().getEpochSecond(),
                position,
                issue,
                traits.computeIfAbsent(Fact.Traits.of(record, usage), same -> same),
                usage.isMissingNode()
                        ? Fact.Spend.NOTHING
                        : Fact.Spend.of(fields, usage, skills.computeIfAbsent(Fact.SkillSet.of(fields), same -> same)));
        if (fact.is(Fact.SKILL_CATALOG)) {
            catalogs.put(record.repo(), Fact.SkillSet.of(fields));
        }
        all.add(fact);
        issue.add(fact);
        oldest = Math.min(oldest, fact.at());
        newest = Math.max(newest, fact.at());
        return fact;
    }

    /** Records come in runs of one issue. */
    private IssueFacts issueOf(AnalyticsRecord record) {
        var last = all.isEmpty() ? null : all.get(all.size() - 1).issue();
        return last != null && last.number() == record.issue() && last.repo().equals(record.repo())
                ? last
                : issues.computeIfAbsent(
                        new IssueKey(record.repo(), record.issue()),
                        key -> new IssueFacts(
                                key, record.fields().path("sample").asBoolean()));
    }

    private void forgetEarliest() {
        var earliest = all.subList(0, all.size() / 10 + 1);
        long last = earliest.get(earliest.size() - 1).position();
        forgotten += earliest.size();
        earliest.clear();
        issues.values().forEach(issue -> issue.facts.removeIf(fact -> fact.position() <= last));
        issues.values().removeIf(issue -> issue.facts.isEmpty());
        oldest = all.stream().mapToLong(Fact::at).min().orElse(Long.MAX_VALUE);
    }
}
