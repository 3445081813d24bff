package orchestrator.demo.github;

import java.util.List;

/**
 * A check run on the local GitHub, or a commit status.
 *
 * @param conclusion empty while it runs
 */
public record LocalCheck(
        long id, boolean status, String name, String conclusion, String summary, List<String> annotations, String log) {
    public static LocalCheck run(String name, String conclusion, String summary) {
        return new LocalCheck(LocalRepository.newId(), false, name, conclusion, summary, List.of(), "");
    }

    public static LocalCheck status(String name, String state, String description) {
        return new LocalCheck(LocalRepository.newId(), true, name, state, description, List.of(), "");
    }

    public LocalCheck with(List<String> notes, String jobLog) {
        return new LocalCheck(id, status, name, conclusion, summary, notes, jobLog);
    }
}
