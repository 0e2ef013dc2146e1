package io.millrace.support;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Tells from the declared types of their fields whether objects can change, and whether two can have a changing part in common. */
public final class Aliasing {
    private static final Set<Class<?>> VALUES = Set.of(
            String.class,
            Boolean.class,
            Character.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            BigDecimal.class,
            BigInteger.class,
            UUID.class);

    private static final ClassValue<Boolean> IMMUTABLE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return isImmutable(type, new HashSet<>());
        }
    };

    private Aliasing() {}

    /** Whether nothing can change an object of just this class, or any part of it. */
    public static boolean isImmutable(Class<?> type) {
        return IMMUTABLE.get(type);
    }

    private static boolean isImmutable(Class<?> type, Set<Class<?>> seen) {
        if (isValue(type) || !seen.add(type)) {
            return true;
        }
        return !isOpaque(type)
                && fieldsOf(type).stream()
                        .allMatch(field -> Modifier.isFinal(field.getModifiers())
                                && hasNoMutableSubclass(field.getType())
                                && isImmutable(field.getType(), seen));
    }

    private static boolean isValue(Class<?> type) {
        return type.isPrimitive()
                || VALUES.contains(type)
                || Enum.class.isAssignableFrom(type)
                || type.getPackageName().equals("java.time");
    }

    private static boolean hasNoMutableSubclass(Class<?> type) {
        return isValue(type) || Modifier.isFinal(type.getModifiers());
    }

    /** Whether its fields say nothing of what it holds. */
    private static boolean isOpaque(Class<?> type) {
        return type.isArray()
                || Modifier.isAbstract(type.getModifiers())
                || type.getName().startsWith("java.");
    }

    /** Whether two different objects of just these classes can reach one object that can change. */
    public static boolean mayShare(Class<?> first, Class<?> second) {
        if (isImmutable(first) || isImmutable(second)) {
            return false;
        }
        Set<Class<?>> ofFirst = partsOf(first);
        Set<Class<?>> ofSecond = partsOf(second);
        return mayBeOneOf(first, ofSecond)
                || mayBeOneOf(second, ofFirst)
                || ofFirst.stream().anyMatch(part -> mayBeOneOf(part, ofSecond));
    }

    private static boolean mayBeOneOf(Class<?> type, Set<Class<?>> others) {
        return others.stream().anyMatch(other -> other.isAssignableFrom(type) || type.isAssignableFrom(other));
    }

    /** The types of the mutable objects within one of this class. {@code Object} stands for any. */
    private static Set<Class<?>> partsOf(Class<?> type) {
        Set<Class<?>> parts = new HashSet<>();
        addPartsOf(type, parts);
        return parts;
    }

    private static void addPartsOf(Class<?> type, Set<Class<?>> parts) {
        if (type.isArray()) {
            add(type.getComponentType(), parts);
        } else if (isOpaque(type)) {
            parts.add(Object.class);
        } else {
            fieldsOf(type).forEach(field -> add(field.getGenericType(), parts));
        }
    }

    private static void add(Type declared, Set<Class<?>> parts) {
        if (declared instanceof Class<?> type) {
            if (!(hasNoMutableSubclass(type) && isImmutable(type)) && parts.add(type)) {
                addPartsOf(type, parts);
            }
        } else if (declared instanceof ParameterizedType generic
                && generic.getRawType() instanceof Class<?> container
                && container.getPackageName().equals("java.util")) {
            parts.add(container);
            Arrays.stream(generic.getActualTypeArguments()).forEach(element -> add(element, parts));
        } else {
            parts.add(Object.class);
        }
    }

    static List<Field> fieldsOf(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> each = type; each != null; each = each.getSuperclass()) {
            Arrays.stream(each.getDeclaredFields())
                    .filter(field -> !Modifier.isStatic(field.getModifiers()))
                    .forEach(fields::add);
        }
        return fields;
    }
}
