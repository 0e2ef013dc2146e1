package io.millrace.support;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** Estimates the heap that an object takes with all its parts. A part that is reached twice counts twice. For one thread. */
public final class ObjectSize {
    /** For an object with a cycle, or with a part that cannot be looked into. */
    public static final long UNKNOWN = -1;

    private static final int MAX_DEPTH = 32;
    private static final int HEADER_BYTES = 16;
    private static final int FIELD_BYTES = 8;

    /** A text, a big number or a collection, without its content. */
    private static final int CONTAINER_BYTES = 48;

    /** What a hash table, a tree or a linked list adds to each element. */
    private static final int NODE_BYTES = 48;

    private enum Kind {
        FIELDS,
        TEXT,
        COLLECTION,
        MAP,
        ARRAY,
        OTHER
    }

    /** @param parts the fields that refer to other objects, if its kind is {@code FIELDS} */
    private record Shape(Kind kind, int bytes, List<Field> parts) {}

    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            return shapeOf(type);
        }
    };

    private long bytes;
    private int objects;

    /** In bytes, or {@link #UNKNOWN}. */
    public long of(Object object) {
        bytes = 0;
        objects = 0;
        return add(object, 0) ? bytes : UNKNOWN;
    }

    /** How many objects the last estimate has visited. */
    public int objects() {
        return objects;
    }

    private boolean add(@Nullable Object object, int depth) {
        if (object == null) {
            return true;
        }
        Shape shape = SHAPES.get(object.getClass());
        objects++;
        bytes += shape.bytes;
        return depth < MAX_DEPTH
                && switch (shape.kind) {
                    case FIELDS -> addFields(object, shape.parts, depth + 1);
                    case TEXT -> addBytes(((CharSequence) object).length());
                    case COLLECTION -> addElements((Collection<?>) object, depth + 1);
                    case MAP -> addEntries((Map<?, ?>) object, depth + 1);
                    case ARRAY -> addArray(object, depth + 1);
                    case OTHER -> addOther(object, depth + 1);
                };
    }

    private boolean addBytes(long more) {
        bytes += more;
        return true;
    }

    private boolean addFields(Object object, List<Field> parts, int depth) {
        try {
            for (int i = 0; i < parts.size(); i++) {
                if (!add(parts.get(i).get(object), depth)) {
                    return false;
                }
            }
            return true;
        } catch (IllegalAccessException e) {
            return false;
        }
    }

    private boolean addElements(Collection<?> elements, int depth) {
        bytes += (long) elements.size() * (elements instanceof RandomAccess ? FIELD_BYTES : NODE_BYTES);
        return elements.stream().allMatch(element -> add(element, depth));
    }

    private boolean addEntries(Map<?, ?> map, int depth) {
        bytes += (long) map.size() * NODE_BYTES;
        return map.entrySet().stream().allMatch(entry -> add(entry.getKey(), depth) && add(entry.getValue(), depth));
    }

    private boolean addArray(Object array, int depth) {
        bytes += (long) Array.getLength(array) * (array instanceof byte[] ? 1 : FIELD_BYTES);
        if (array instanceof Object[] elements) {
            for (Object element : elements) {
                if (!add(element, depth)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** The JDK does not open its classes. */
    private boolean addOther(Object object, int depth) {
        if (object instanceof BigDecimal number) {
            return addBytes(number.precision() / 2);
        } else if (object instanceof BigInteger number) {
            return addBytes(number.bitLength() / Byte.SIZE);
        } else if (object instanceof BitSet bits) {
            return addBytes(bits.size() / Byte.SIZE);
        }
        return object instanceof Optional<?> optional && add(optional.orElse(null), depth);
    }

    private static Shape shapeOf(Class<?> type) {
        if (Enum.class.isAssignableFrom(type)) {
            return new Shape(Kind.FIELDS, 0, List.of());
        } else if (type.getPackageName().equals("java.time") && !type.isArray()) {
            return new Shape(Kind.FIELDS, CONTAINER_BYTES, List.of());
        }
        List<Field> fields = Aliasing.fieldsOf(type);
        List<Field> parts =
                fields.stream().filter(field -> !field.getType().isPrimitive()).toList();
        Kind kind = kindOf(type);
        if (kind == Kind.OTHER && parts.stream().allMatch(Field::trySetAccessible)) {
            return new Shape(Kind.FIELDS, HEADER_BYTES + FIELD_BYTES * fields.size(), parts);
        }
        return new Shape(kind, CONTAINER_BYTES, List.of());
    }

    private static Kind kindOf(Class<?> type) {
        if (type.isArray()) {
            return Kind.ARRAY;
        } else if (CharSequence.class.isAssignableFrom(type)) {
            return Kind.TEXT;
        } else if (Collection.class.isAssignableFrom(type)) {
            return Kind.COLLECTION;
        }
        return Map.class.isAssignableFrom(type) ? Kind.MAP : Kind.OTHER;
    }
}
