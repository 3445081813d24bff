package orchestrator.git;

import org.eclipse.jgit.lib.StoredConfig;
import org.eclipse.jgit.util.SystemReader;
import org.jspecify.annotations.Nullable;

/** Keeps JGit from reading the user's git config, and from spending seconds timing the file system. */
final class JGitDefaults extends SystemReader.Delegate {
    private static final JGitDefaults INSTANCE = new JGitDefaults();

    private final StoredConfig config = new StoredConfig() {
        /** The coarsest resolution in use, so that a changed ref is never taken for a cached one. */
        @Override
        public @Nullable String getString(String section, String subsection, String name) {
            return section.equals("filesystem") ? "2 seconds" : null;
        }

        @Override
        public void load() {}

        @Override
        public void save() {}
    };

    private JGitDefaults() {
        super(SystemReader.getInstance());
    }

    static synchronized void install() {
        if (!(SystemReader.getInstance() instanceof JGitDefaults)) {
            SystemReader.setInstance(INSTANCE);
        }
    }

    @Override
    public StoredConfig getUserConfig() {
        return config;
    }

    @Override
    public StoredConfig getSystemConfig() {
        return config;
    }

    @Override
    public StoredConfig getJGitConfig() {
        return config;
    }
}
