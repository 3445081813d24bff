package orchestrator.engine;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import orchestrator.text.Json;

/** Stores each effect under the name that it is registered with, and reads back only those names. */
final class EffectCodec {
    private static final Map<Features, EffectCodec> MADE = new ConcurrentHashMap<>();

    private final ObjectMapper mapper = Json.MAPPER.copy().addMixIn(Effect.class, Named.class);

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "do")
    private interface Named {}

    private EffectCodec(Features features) {
        features.effects().forEach((name, type) -> mapper.registerSubtypes(new NamedType(type, name)));
    }

    /** A mapper is slow to make, so each is kept. */
    static EffectCodec of(Features features) {
        return MADE.computeIfAbsent(features, EffectCodec::new);
    }

    JsonNode write(Outbox.Pending pending) {
        return mapper.valueToTree(pending);
    }

    Optional<Outbox.Pending> read(JsonNode json) {
        try {
            return Optional.of(mapper.convertValue(json, Outbox.Pending.class));
        } catch (IllegalArgumentException damaged) {
            return Optional.empty();
        }
    }
}
