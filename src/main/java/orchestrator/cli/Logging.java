package orchestrator.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.util.FileSize;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Logs to standard error and to a rotated file, with every secret redacted. */
final class Logging {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss,SSS", Locale.ROOT).withZone(ZoneId.systemDefault());

    /** The values of --log-level. */
    enum Verbosity {
        DEBUG,
        INFO,
        WARNING,
        ERROR,
        CRITICAL
    }

    private final LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
    private final UnaryOperator<String> redact;

    Logging(Verbosity verbosity, UnaryOperator<String> redact) {
        this.redact = redact;
        context.reset();
        context.getLogger(Logger.ROOT_LOGGER_NAME)
                .setLevel(verbosity.compareTo(Verbosity.WARNING) > 0 ? Level.ERROR : Level.WARN);
        context.getLogger("orchestrator")
                .setLevel(
                        switch (verbosity) {
                            case DEBUG -> Level.DEBUG;
                            case INFO -> Level.INFO;
                            case WARNING -> Level.WARN;
                            case ERROR, CRITICAL -> Level.ERROR;
                        });
        // The pool tells of each connection that an outage broke, and the fleet of the outage.
        context.getLogger("com.zaxxer.hikari").setLevel(Level.ERROR);
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
    }

    Logging toStandardError() {
        var console = new ConsoleAppender<ILoggingEvent>();
        console.setTarget("System.err");
        attach(console);
        return this;
    }

    /** For when whatever fails from here on is of no concern to anyone. */
    void silence() {
        context.getLogger(Logger.ROOT_LOGGER_NAME).detachAndStopAllAppenders();
    }

    void toFile(Path folder) {
        var path = folder.resolve("orchestrator.log");
        var file = new RollingFileAppender<ILoggingEvent>();
        file.setContext(context);
        file.setFile(path.toString());
        var backups = new FixedWindowRollingPolicy();
        backups.setContext(context);
        backups.setParent(file);
        backups.setFileNamePattern(path.toString().replaceAll("[%()]", "\\\\$0") + ".%i");
        backups.setMaxIndex(5);
        backups.start();
        var size = new SizeBasedTriggeringPolicy<ILoggingEvent>();
        size.setContext(context);
        size.setMaxFileSize(FileSize.valueOf("10MB"));
        size.start();
        file.setRollingPolicy(backups);
        file.setTriggeringPolicy(size);
        attach(file);
        if (!file.isStarted()) {
            LoggerFactory.getLogger(Logging.class)
                    .warn("{} cannot be opened, so the log goes to standard error alone", path);
        }
    }

    private void attach(OutputStreamAppender<ILoggingEvent> appender) {
        var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
        encoder.setCharset(UTF_8);
        encoder.setLayout(new LayoutBase<>() {
            @Override
            public String doLayout(ILoggingEvent event) {
                var level = event.getLevel().equals(Level.WARN)
                        ? "WARNING"
                        : event.getLevel().toString();
                var trace =
                        event.getThrowableProxy() == null ? "" : ThrowableProxyUtil.asString(event.getThrowableProxy());
                var message = event.getFormattedMessage().replaceAll("[\\p{Cntrl}]+", " ");
                return redact.apply(TIME.format(event.getInstant()) + " " + level + " " + event.getLoggerName() + ": "
                        + message + "\n" + trace);
            }
        });
        appender.setContext(context);
        appender.setEncoder(encoder);
        appender.start();
        context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
    }
}
