package io.millrace.json;

import java.io.Serializable;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Knows the types that the default mapper writes without loss: records of plain values and of such records, which nothing
 * tells Jackson to treat specially. Reading one back is then the same as passing its components to its constructor.
 */
final class PlainRecords {
    private static final Set<Class<?>> VALUES = Set.of(
            boolean.class,
            Boolean.class,
            int.class,
            Integer.class,
            long.class,
            Long.class,
            double.class,
            Double.class,
            String.class,
            BigDecimal.class,
            BigInteger.class,
            UUID.class,
            Instant.class,
            LocalDate.class,
            Duration.class);

    private PlainRecords() {}

    /** What gives the value that would be read back, if the type is plain. */
    static Optional<UnaryOperator<Object>> rereader(Class<?> type) {
        return type.isRecord() ? rereader(type, Set.of()) : Optional.empty();
    }

    private static Optional<UnaryOperator<Object>> rereader(Class<?> type, Set<Class<?>> enclosing) {
        if (VALUES.contains(type) || (type.isEnum() && !isCustomized(type))) {
            return Optional.of(UnaryOperator.identity());
        }
        if (!type.isRecord() || isCustomized(type) || hasBeanMethods(type) || enclosing.contains(type)) {
            return Optional.empty();
        }
        Set<Class<?>> within = new HashSet<>(enclosing);
        within.add(type);
        RecordComponent[] components = type.getRecordComponents();
        List<Method> accessors =
                Arrays.stream(components).map(RecordComponent::getAccessor).toList();
        List<UnaryOperator<Object>> parts = new ArrayList<>();
        accessors.forEach(accessor -> rereader(accessor.getReturnType(), within).ifPresent(parts::add));
        Class<?>[] types = accessors.stream().map(Method::getReturnType).toArray(Class<?>[]::new);
        return Arrays.stream(type.getDeclaredConstructors())
                .filter(constructor -> Arrays.equals(constructor.getParameterTypes(), types))
                .filter(constructor -> parts.size() == accessors.size()
                        && constructor.trySetAccessible()
                        && accessors.stream().allMatch(Method::trySetAccessible))
                .findFirst()
                .map(constructor -> value -> rebuild(value, constructor, accessors, parts));
    }

    /** A record's own accessors and constructor may change what passes through them, as they would under Jackson. */
    private static Object rebuild(
            Object value, Constructor<?> constructor, List<Method> accessors, List<UnaryOperator<Object>> parts) {
        try {
            Object[] arguments = new Object[accessors.size()];
            for (int i = 0; i < arguments.length; i++) {
                Object part = accessors.get(i).invoke(value);
                arguments[i] = part == null ? null : parts.get(i).apply(part);
            }
            return constructor.newInstance(arguments);
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            throw Failures.withoutContents("Cannot read back " + constructor.getName(), e);
        }
    }

    private static boolean isCustomized(Class<?> type) {
        Stream<AnnotatedElement> elements = Stream.<AnnotatedElement[]>of(
                        new AnnotatedElement[] {type},
                        type.getDeclaredFields(),
                        type.getDeclaredMethods(),
                        type.getDeclaredConstructors(),
                        Arrays.stream(type.getDeclaredConstructors())
                                .flatMap(constructor -> Arrays.stream(constructor.getParameters()))
                                .toArray(AnnotatedElement[]::new))
                .flatMap(Arrays::stream);
        // An annotation of the user's own can stand for several of Jackson's.
        return elements.anyMatch(element -> element.getAnnotations().length > 0)
                || !Set.of(Serializable.class, Comparable.class).containsAll(List.of(type.getInterfaces()));
    }

    private static boolean hasBeanMethods(Class<?> type) {
        return Arrays.stream(type.getDeclaredMethods())
                .anyMatch(method -> method.getName().matches("(get|is|set).+"));
    }
}
