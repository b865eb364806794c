#include "tab/html/xml_parser.h"

#include "base/error.h"
#include "base/limits.h"
#include "tab/html/character_reference.h"
#include "tab/html/markup.h"

#include <expat.h>

/* Expat reports a name as namespace, local name and prefix, joined by a character that XML can't hold. */
enum { NAME_SEPARATOR = '\x01' };

struct xml_builder {
    XML_Parser expat;
    struct node *current;
    GArray *attributes;           /* struct attribute, for the next element: first its namespace declarations */
    struct character_data *cdata; /* the open section */
    size_t depth;
    bool is_in_doctype;
};

static struct attribute split_name(const char *joined)
{
    struct str rest = str_from(joined), first, second;
    str_split(&rest, NAME_SEPARATOR, &first);
    if (!str_split(&rest, NAME_SEPARATOR, &second))
        return (struct attribute){ .name = atom_intern(first) };
    return (struct attribute){ .ns = atom_intern(first), .name = atom_intern(second), .prefix = atom_intern(rest) };
}

static struct node *container(const struct xml_builder *builder)
{
    struct fragment *content = element_template_content(as_element(builder->current));
    return content ? &content->node : builder->current;
}

/* Takes the caller's reference. */
static void append(struct xml_builder *builder, struct node *node)
{
    node_insert(container(builder), node, NULL);
    node_unref(node);
}

static void on_namespace(void *data, const char *prefix, const char *uri)
{
    struct xml_builder *builder = data;
    struct attribute declaration = {
        .ns = ATOM_NS_XMLNS,
        .prefix = prefix ? ATOM_xmlns : ATOM_NULL,
        .name = prefix ? atom_from(prefix) : ATOM_xmlns,
        .value = atom_str(uri ? atom_from(uri) : ATOM_EMPTY),
    };
    g_array_append_val(builder->attributes, declaration);
}

static void on_start(void *data, const char *joined, const char **pairs)
{
    struct xml_builder *builder = data;
    for (; *pairs; pairs += 2) {
        struct attribute attribute = split_name(pairs[0]);
        attribute.value = str_from(pairs[1]);
        g_array_append_val(builder->attributes, attribute);
    }
    struct attribute name = split_name(joined);
    struct element *element =
        element_new_full(container(builder)->document, name.ns, name.prefix, name.name, ATOM_NULL);
    if (name.name == ATOM_script)
        element->flags |= ELEMENT_ALREADY_STARTED;
    if (builder->attributes->len)
        element_init_attributes(element, (struct attribute *)builder->attributes->data, builder->attributes->len);
    g_array_set_size(builder->attributes, 0);
    append(builder, &element->node);
    builder->current = &element->node;
    if (++builder->depth > LIMIT_ELEMENT_DEPTH)
        XML_StopParser(builder->expat, false);
}

static void on_end(void *data, const char *name)
{
    struct xml_builder *builder = data;
    struct node *parent = builder->current->parent;
    builder->current = parent->type == NODE_FRAGMENT && ((struct fragment *)parent)->host
                           ? &((struct fragment *)parent)->host->node
                           : parent;
    builder->depth--;
}

static void on_text(void *data, const char *characters, int length)
{
    struct xml_builder *builder = data;
    struct str text = { characters, (size_t)length };
    struct node *parent = container(builder);
    if (builder->cdata)
        character_data_append(builder->cdata, text);
    else if (parent->last_child && parent->last_child->type == NODE_TEXT)
        character_data_append(as_character_data(parent->last_child), text);
    else
        append(builder, &text_new(parent->document, text)->node);
}

/* An entity that an external DTD would define. As in browsers, those of XHTML are known. */
static void on_skipped_entity(void *data, const char *name, int is_parameter)
{
    g_autofree char *reference = g_strdup_printf("&%s;", name);
    g_autoptr(GString) text = g_string_new(NULL);
    html_decode_references(text, str_from(reference), true);
    if (!is_parameter && !g_str_equal(text->str, reference))
        on_text(data, text->str, (int)text->len);
}

static void on_cdata_start(void *data)
{
    struct xml_builder *builder = data;
    builder->cdata = character_data_new(container(builder)->document, NODE_CDATA_SECTION, STR(""));
    append(builder, &builder->cdata->node);
}

static void on_cdata_end(void *data)
{
    ((struct xml_builder *)data)->cdata = NULL;
}

static void on_comment(void *data, const char *text)
{
    struct xml_builder *builder = data;
    if (!builder->is_in_doctype)
        append(builder, &comment_new(container(builder)->document, str_from(text))->node);
}

static void on_instruction(void *data, const char *target, const char *text)
{
    struct xml_builder *builder = data;
    struct document *document = container(builder)->document;
    if (!builder->is_in_doctype)
        append(builder, &processing_instruction_new(document, str_from(target), str_from(text))->node);
}

static void on_doctype_start(void *data, const char *name, const char *system_id, const char *public_id, int has_subset)
{
    struct xml_builder *builder = data;
    builder->is_in_doctype = true;
    append(builder, &doctype_new(builder->current->document, str_from(name), str_from(public_id ? public_id : ""),
                                 str_from(system_id ? system_id : ""))
                         ->node);
}

static void on_doctype_end(void *data)
{
    ((struct xml_builder *)data)->is_in_doctype = false;
}

static bool parse_into(struct node *root, struct str text, GError **error)
{
    static const XML_Memory_Handling_Suite counted_memory = { g_malloc, g_realloc, g_free };
    g_autoptr(GArray) attributes = g_array_new(false, false, sizeof(struct attribute));
    XML_Parser expat = XML_ParserCreate_MM("UTF-8", &counted_memory, (const char[]){ NAME_SEPARATOR, '\0' });
    struct xml_builder builder = { .expat = expat, .current = root, .attributes = attributes };
    XML_SetUserData(expat, &builder);
    XML_SetReturnNSTriplet(expat, true);
    XML_SetStartNamespaceDeclHandler(expat, on_namespace);
    XML_SetElementHandler(expat, on_start, on_end);
    XML_SetCharacterDataHandler(expat, on_text);
    XML_SetSkippedEntityHandler(expat, on_skipped_entity);
    XML_SetCdataSectionHandler(expat, on_cdata_start, on_cdata_end);
    XML_SetCommentHandler(expat, on_comment);
    XML_SetProcessingInstructionHandler(expat, on_instruction);
    XML_SetDoctypeDeclHandler(expat, on_doctype_start, on_doctype_end);

    bool is_well_formed = XML_Parse(expat, text.data, (int)MIN(text.length, INT_MAX), true) == XML_STATUS_OK;
    if (!is_well_formed) {
        enum XML_Error code = XML_GetErrorCode(expat);
        g_autofree char *too_deep = g_strdup_printf("elements nest %d deep at most", LIMIT_ELEMENT_DEPTH);
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_FAILED, "error on line %lu at column %lu: %s",
                    (unsigned long)XML_GetCurrentLineNumber(expat),
                    (unsigned long)XML_GetCurrentColumnNumber(expat) + 1,
                    code == XML_ERROR_ABORTED ? too_deep : XML_ErrorString(code));
    }
    XML_ParserFree(expat);
    return is_well_formed;
}

bool xml_parse_document(struct document *document, struct str text, GError **error)
{
    return parse_into(&document->node, text, error);
}

static struct node *insert_html_element(struct node *parent, const char *name, const char *text)
{
    g_autoptr(node_t) element = &element_new(parent->document, ATOM_NS_HTML, atom_from(name))->node;
    node_replace_all_with_text(element, str_from(text));
    node_insert(parent, element, parent->type == NODE_DOCUMENT ? NULL : parent->first_child);
    return element;
}

void xml_report_error(struct document *document, const GError *error)
{
    struct node *parent = (struct node *)document_element(document);
    if (!parent)
        parent = insert_html_element(insert_html_element(&document->node, "html", ""), "body", "");
    struct node *report = insert_html_element(parent, "parsererror", "");
    insert_html_element(report, "div", error->message);
    insert_html_element(report, "h3", "This document is not well-formed XML:");
}

/* A start tag that declares the namespaces in scope at `context`. */
static void write_context_tag(GString *out, const struct element *context)
{
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
    g_string_append(out, "<context");
    for (const struct element *element = context; element; element = node_parent_element(&element->node)) {
        atom prefix = element->prefix;
        if (g_hash_table_add(declared, GUINT_TO_POINTER(prefix ? prefix : ATOM_xmlns)))
            markup_write_attribute(out, prefix ? ATOM_xmlns : ATOM_NULL, prefix ? prefix : ATOM_xmlns,
                                   atom_str(element->ns), ESCAPE_XML_ATTRIBUTE);
        for (uint32_t i = 0; i < element->attribute_count; i++) {
            const struct attribute *attribute = &element->attributes[i];
            if (attribute->ns == ATOM_NS_XMLNS && g_hash_table_add(declared, GUINT_TO_POINTER(attribute->name)))
                markup_write_attribute(out, attribute->prefix, attribute->name, attribute->value, ESCAPE_XML_ATTRIBUTE);
        }
    }
    g_string_append_c(out, '>');
}

struct node *xml_parse_fragment(struct element *context, struct str text, GError **error)
{
    g_autoptr(GString) source = g_string_new(NULL);
    write_context_tag(source, context);
    markup_write_between(source, "", text, "</context>");
    g_autoptr(node_t) fragment = &fragment_new(context->node.document)->node;
    if (!parse_into(fragment, str_from_gstring(source), error))
        return NULL;
    g_autoptr(node_t) wrapper = node_ref(fragment->first_child);
    node_replace_all(fragment, NULL);
    while (wrapper->first_child)
        node_insert(fragment, wrapper->first_child, NULL);
    return g_steal_pointer(&fragment);
}
