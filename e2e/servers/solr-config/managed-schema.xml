<!-- The field types and suffixes that a stock Solr has, less its languages and spatial types. -->
<schema name="default-config" version="1.7">
  <uniqueKey>id</uniqueKey>
  <field name="id" type="string" required="true" multiValued="false"/>
  <field name="_version_" type="plong" indexed="false" stored="false"/>
  <field name="_root_" type="string" stored="false" docValues="false"/>
  <field name="_text_" type="text_general" stored="false" multiValued="true"/>

  <dynamicField name="*_s" type="string"/>
  <dynamicField name="*_ss" type="strings"/>
  <dynamicField name="*_b" type="boolean"/>
  <dynamicField name="*_bs" type="booleans"/>
  <dynamicField name="*_i" type="pint"/>
  <dynamicField name="*_is" type="pints"/>
  <dynamicField name="*_l" type="plong"/>
  <dynamicField name="*_ls" type="plongs"/>
  <dynamicField name="*_f" type="pfloat"/>
  <dynamicField name="*_fs" type="pfloats"/>
  <dynamicField name="*_d" type="pdouble"/>
  <dynamicField name="*_ds" type="pdoubles"/>
  <dynamicField name="*_dt" type="pdate"/>
  <dynamicField name="*_dts" type="pdates"/>
  <dynamicField name="*_t" type="text_general" multiValued="false"/>
  <dynamicField name="*_txt" type="text_general"/>
  <dynamicField name="*_str" type="strings" stored="false" indexed="false" useDocValuesAsStored="false"/>

  <fieldType name="string" class="solr.StrField"/>
  <fieldType name="strings" class="solr.StrField" multiValued="true"/>
  <fieldType name="boolean" class="solr.BoolField"/>
  <fieldType name="booleans" class="solr.BoolField" multiValued="true"/>
  <fieldType name="pint" class="solr.IntPointField"/>
  <fieldType name="pints" class="solr.IntPointField" multiValued="true"/>
  <fieldType name="plong" class="solr.LongPointField"/>
  <fieldType name="plongs" class="solr.LongPointField" multiValued="true"/>
  <fieldType name="pfloat" class="solr.FloatPointField"/>
  <fieldType name="pfloats" class="solr.FloatPointField" multiValued="true"/>
  <fieldType name="pdouble" class="solr.DoublePointField"/>
  <fieldType name="pdoubles" class="solr.DoublePointField" multiValued="true"/>
  <fieldType name="pdate" class="solr.DatePointField"/>
  <fieldType name="pdates" class="solr.DatePointField" multiValued="true"/>
  <fieldType name="binary" class="solr.BinaryField"/>
  <fieldType name="text_general" class="solr.TextField" multiValued="true">
    <analyzer>
      <tokenizer name="standard"/>
      <filter name="lowercase"/>
    </analyzer>
  </fieldType>
</schema>
