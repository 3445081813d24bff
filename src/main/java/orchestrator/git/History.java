package orchestrator.git;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import org.eclipse.jgit.errors.IncorrectObjectTypeException;
import org.eclipse.jgit.errors.MissingObjectException;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.PersonIdent;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.revwalk.filter.RevFilter;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;

/** Reads a clone's refs and commits through JGit, which starts no process and runs nothing from the clone. */
public final class History {
    private final Repository repository;

    /** One commit. Its message is decoded for reading; rewriting one goes by its bytes. */
    public record Commit(
            String id,
            String tree,
            List<String> parents,
            String message,
            String authorName,
            String authorEmail,
            Instant authoredAt,
            String committerEmail) {
        /** Whether one is a copy of the other, as a rebase, an amend or a cherry-pick makes. */
        public boolean sameOrigin(Commit other) {
            return authorEmail.equals(other.authorEmail)
                    && authoredAt.equals(other.authoredAt)
                    && subject().equals(other.subject());
        }

        public String subject() {
            return Text.trim(message.lines().findFirst().orElse(""));
        }
    }

    /** A plain file or a folder in a tree. */
    record Entry(String name, boolean folder, String id) {}

    private interface Walk<T> {
        T over(RevWalk walk) throws IOException;
    }

    History(Path gitDir) {
        JGitDefaults.install();
        repository = Disk.unchecked(() -> new FileRepositoryBuilder()
                .setGitDir(gitDir.toFile())
                .setBare()
                .setMustExist(true)
                .build());
    }

    /** The commit that a full ref name points at. */
    public Optional<String> ref(String name) {
        return Optional.ofNullable(Disk.unchecked(() -> repository.exactRef(name)))
                .map(Ref::getObjectId)
                .map(ObjectId::name);
    }

    /** Full ref names under a prefix, each with its commit. */
    public Map<String, String> refs(String prefix) {
        return Disk.unchecked(() -> repository.getRefDatabase().getRefsByPrefix(prefix)).stream()
                .filter(ref -> ref.getObjectId() != null && !ref.isSymbolic())
                .collect(Collectors.toMap(Ref::getName, ref -> ref.getObjectId().name()));
    }

    public boolean has(String commit) {
        return ObjectId.isId(commit)
                && walk(walk -> {
                    try {
                        parse(walk, commit);
                        return true;
                    } catch (MissingObjectException | IncorrectObjectTypeException e) {
                        return false;
                    }
                });
    }

    public Commit commit(String id) {
        return walk(walk -> described(parse(walk, id)));
    }

    /** Whether the descendant is the ancestor or was built on it. */
    public boolean contains(String descendant, String ancestor) {
        return descendant.equals(ancestor)
                || (has(ancestor) && walk(walk -> walk.isMergedInto(parse(walk, ancestor), parse(walk, descendant))));
    }

    public Optional<String> mergeBase(String one, String other) {
        return walk(walk -> {
            walk.setRevFilter(RevFilter.MERGE_BASE);
            walk.markStart(List.of(parse(walk, one), parse(walk, other)));
            return Optional.ofNullable(walk.next()).map(RevCommit::name);
        });
    }

    /** The commits that the head has and the base lacks, newest first. */
    public List<Commit> between(String base, String head) {
        return walk(walk -> {
            walk.markStart(parse(walk, head));
            walk.markUninteresting(parse(walk, base));
            walk.sort(org.eclipse.jgit.revwalk.RevSort.TOPO);
            return StreamSupport.stream(walk.spliterator(), false)
                    .map(History::described)
                    .toList();
        });
    }

    public List<Commit> latest(String head, int most) {
        return walk(walk -> {
            walk.markStart(parse(walk, head));
            return StreamSupport.stream(walk.spliterator(), false)
                    .limit(most)
                    .map(History::described)
                    .toList();
        });
    }

    List<Entry> entries(String tree) {
        return walk(walk -> {
            var entries = new ArrayList<Entry>();
            for (var next = new CanonicalTreeParser(null, walk.getObjectReader(), ObjectId.fromString(tree));
                    !next.eof();
                    next.next()) {
                var mode = next.getEntryFileMode();
                if (List.of(FileMode.TREE, FileMode.REGULAR_FILE, FileMode.EXECUTABLE_FILE)
                        .contains(mode)) {
                    entries.add(new Entry(
                            next.getEntryPathString(),
                            mode.equals(FileMode.TREE),
                            next.getEntryObjectId().name()));
                }
            }
            return entries;
        });
    }

    /** The start of a file. */
    String text(String blob, int mostBytes) {
        return walk(walk -> {
            try (var in = walk.getObjectReader().open(ObjectId.fromString(blob)).openStream()) {
                return new String(in.readNBytes(mostBytes), StandardCharsets.UTF_8);
            }
        });
    }

    /** A commit object, one char for each of its bytes. */
    String raw(String id) {
        return walk(walk -> new String(parse(walk, id).getRawBuffer(), StandardCharsets.ISO_8859_1));
    }

    private <T> T walk(Walk<T> reading) {
        try (var walk = new RevWalk(repository)) {
            return reading.over(walk);
        } catch (IOException | org.eclipse.jgit.errors.RevWalkException e) {
            throw new GitFailure("the clone's history cannot be read: "
                    + requireNonNullElse(e.getCause(), e).getMessage());
        }
    }

    private static RevCommit parse(RevWalk walk, String id) throws IOException {
        return walk.parseCommit(ObjectId.fromString(id));
    }

    private static Commit described(RevCommit commit) {
        var author = Optional.ofNullable(commit.getAuthorIdent());
        return new Commit(
                commit.name(),
                commit.getTree().name(),
                Arrays.stream(commit.getParents()).map(RevCommit::name).toList(),
                commit.getFullMessage(),
                author.map(PersonIdent::getName).orElse(""),
                author.map(PersonIdent::getEmailAddress).orElse(""),
                author.map(PersonIdent::getWhenAsInstant).orElse(Instant.EPOCH),
                Optional.ofNullable(commit.getCommitterIdent())
                        .map(PersonIdent::getEmailAddress)
                        .orElse(""));
    }
}
