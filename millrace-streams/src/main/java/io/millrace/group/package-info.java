/** Membership of the application's group: what members and their leader tell each other, and who gets which task. */
@NullMarked
package io.millrace.group;

import org.jspecify.annotations.NullMarked;
