package orchestrator.workflow.effect;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.DatabindContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.jsontype.impl.TypeIdResolverBase;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Stores an effect under its record's name, and reads back only the names that Effect permits. */
final class EffectNames extends TypeIdResolverBase {
    @Override
    public String idFromValue(Object value) {
        return value.getClass().getSimpleName();
    }

    @Override
    public String idFromValueAndType(Object value, Class<?> type) {
        return type.getSimpleName();
    }

    @Override
    public @Nullable JavaType typeFromId(DatabindContext context, String id) {
        return Arrays.stream(Effect.class.getPermittedSubclasses())
                .filter(type -> type.getSimpleName().equals(id))
                .findFirst()
                .map(context::constructType)
                .orElse(null);
    }

    @Override
    public JsonTypeInfo.Id getMechanism() {
        return JsonTypeInfo.Id.CUSTOM;
    }
}
