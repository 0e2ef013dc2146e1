package io.millrace.dsl;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * What users' classes say about the types that they take. The DSL departs from the serdes and topologies of Kafka Streams
 * only where these prove that it fails, so whatever is not known is {@code Object}.
 */
final class DeclaredTypes {
    private DeclaredTypes() {}

    /** Whether the serializer fails with a {@link ClassCastException} on every object of this type. */
    static boolean refuses(@Nullable Serializer<?> serializer, Class<?> type) {
        Class<?> taken = takenBy(serializer);
        // Every serializer takes null, which is all that a Void can be.
        return type != Void.class
                && !taken.isAssignableFrom(type)
                && !type.isAssignableFrom(taken)
                && !(taken.isInterface() && !Modifier.isFinal(type.getModifiers()))
                && !(type.isInterface() && !Modifier.isFinal(taken.getModifiers()));
    }

    /** Goes by the methods, since one that is inherited from a generic class takes more than the type argument says. */
    static Class<?> takenBy(@Nullable Serializer<?> serializer) {
        if (serializer == null) {
            return Object.class;
        }
        List<Class<?>> taken = Arrays.stream(serializer.getClass().getMethods())
                .filter(DeclaredTypes::serializes)
                .<Class<?>>map(method -> method.getParameterTypes()[method.getParameterCount() - 1])
                .distinct()
                .toList();
        return taken.size() == 1 ? taken.get(0) : Object.class;
    }

    private static boolean serializes(Method method) {
        Class<?>[] parameters = method.getParameterTypes();
        return method.getName().equals("serialize")
                && !method.isBridge()
                && !method.getDeclaringClass().equals(Serializer.class)
                && (parameters.length == 2 || (parameters.length == 3 && parameters[1] == Headers.class))
                && parameters[0] == String.class;
    }

    /** The class that an object's own class gives as this type argument of a generic interface. */
    static Class<?> argument(Object instance, Class<?> generic, int position) {
        Map<Type, Type> bound = new HashMap<>();
        bind(instance.getClass(), bound);
        Type type = bound.get(generic.getTypeParameters()[position]);
        return raw(type) instanceof Class<?> known ? known : Object.class;
    }

    private static void bind(@Nullable Type type, Map<Type, Type> bound) {
        if (!(raw(type) instanceof Class<?> own)) {
            return;
        }
        if (type instanceof ParameterizedType given) {
            Type[] arguments = given.getActualTypeArguments();
            for (int i = 0; i < arguments.length; i++) {
                bound.put(own.getTypeParameters()[i], bound.getOrDefault(arguments[i], arguments[i]));
            }
        }
        bind(own.getGenericSuperclass(), bound);
        for (Type parent : own.getGenericInterfaces()) {
            bind(parent, bound);
        }
    }

    private static @Nullable Type raw(@Nullable Type type) {
        return type instanceof ParameterizedType given ? given.getRawType() : type;
    }
}
