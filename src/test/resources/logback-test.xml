<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <!-- Run with -Dlog=INFO to follow the daemon. -->
  <logger name="orchestrator" level="${log:-ERROR}"/>
  <root level="ERROR">
    <appender-ref ref="console"/>
  </root>
</configuration>
