<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.8" name="tiles" tilewidth="16" tileheight="16" tilecount="640" columns="32">
 <image source="tiles.png" width="512" height="320" />
 <tile id="116">
  <animation>
   <frame tileid="116" duration="350" />
   <frame tileid="117" duration="350" />
   <frame tileid="118" duration="350" />
  </animation>
 </tile>
 <tile id="119">
  <animation>
   <frame tileid="119" duration="350" />
   <frame tileid="120" duration="350" />
   <frame tileid="121" duration="350" />
  </animation>
 </tile>
 <tile id="122">
  <animation>
   <frame tileid="122" duration="350" />
   <frame tileid="123" duration="350" />
   <frame tileid="124" duration="350" />
  </animation>
 </tile>
 <tile id="125">
  <animation>
   <frame tileid="125" duration="350" />
   <frame tileid="126" duration="350" />
   <frame tileid="127" duration="350" />
  </animation>
 </tile>
 <tile id="128">
  <animation>
   <frame tileid="128" duration="350" />
   <frame tileid="129" duration="350" />
   <frame tileid="130" duration="350" />
  </animation>
 </tile>
 <tile id="131">
  <animation>
   <frame tileid="131" duration="350" />
   <frame tileid="132" duration="350" />
   <frame tileid="133" duration="350" />
  </animation>
 </tile>
 <tile id="134">
  <animation>
   <frame tileid="134" duration="350" />
   <frame tileid="135" duration="350" />
   <frame tileid="136" duration="350" />
  </animation>
 </tile>
 <tile id="137">
  <animation>
   <frame tileid="137" duration="350" />
   <frame tileid="138" duration="350" />
   <frame tileid="139" duration="350" />
  </animation>
 </tile>
 <tile id="140">
  <animation>
   <frame tileid="140" duration="350" />
   <frame tileid="141" duration="350" />
   <frame tileid="142" duration="350" />
  </animation>
 </tile>
 <tile id="143">
  <animation>
   <frame tileid="143" duration="350" />
   <frame tileid="144" duration="350" />
   <frame tileid="145" duration="350" />
  </animation>
 </tile>
 <tile id="146">
  <animation>
   <frame tileid="146" duration="350" />
   <frame tileid="147" duration="350" />
   <frame tileid="148" duration="350" />
  </animation>
 </tile>
 <tile id="149">
  <animation>
   <frame tileid="149" duration="350" />
   <frame tileid="150" duration="350" />
   <frame tileid="151" duration="350" />
  </animation>
 </tile>
 <tile id="152">
  <animation>
   <frame tileid="152" duration="350" />
   <frame tileid="153" duration="350" />
   <frame tileid="154" duration="350" />
  </animation>
 </tile>
 <tile id="155">
  <animation>
   <frame tileid="155" duration="350" />
   <frame tileid="156" duration="350" />
   <frame tileid="157" duration="350" />
  </animation>
 </tile>
 <tile id="158">
  <animation>
   <frame tileid="158" duration="350" />
   <frame tileid="159" duration="350" />
   <frame tileid="160" duration="350" />
  </animation>
 </tile>
 <wangsets>
  <wangset name="Soil" type="corner" tile="-1">
   <wangcolor name="Dug" color="#7a4e3c" tile="-1" probability="1" />
   <wangcolor name="Grass" color="#5c9c50" tile="-1" probability="1" />
   <wangtile tileid="2" wangid="0,2,0,2,0,2,0,2" />
   <wangtile tileid="3" wangid="0,2,0,2,0,2,0,2" />
   <wangtile tileid="4" wangid="0,2,0,2,0,2,0,2" />
   <wangtile tileid="5" wangid="0,2,0,2,0,2,0,2" />
   <wangtile tileid="6" wangid="0,2,0,2,0,2,0,2" />
   <wangtile tileid="7" wangid="0,2,0,2,0,2,0,2" />
   <wangtile tileid="65" wangid="0,2,0,2,0,2,0,1" />
   <wangtile tileid="66" wangid="0,1,0,2,0,2,0,2" />
   <wangtile tileid="67" wangid="0,1,0,2,0,2,0,1" />
   <wangtile tileid="68" wangid="0,2,0,2,0,1,0,2" />
   <wangtile tileid="69" wangid="0,2,0,2,0,1,0,1" />
   <wangtile tileid="70" wangid="0,1,0,2,0,1,0,2" />
   <wangtile tileid="71" wangid="0,1,0,2,0,1,0,1" />
   <wangtile tileid="72" wangid="0,2,0,1,0,2,0,2" />
   <wangtile tileid="73" wangid="0,2,0,1,0,2,0,1" />
   <wangtile tileid="74" wangid="0,1,0,1,0,2,0,2" />
   <wangtile tileid="75" wangid="0,1,0,1,0,2,0,1" />
   <wangtile tileid="76" wangid="0,2,0,1,0,1,0,2" />
   <wangtile tileid="77" wangid="0,2,0,1,0,1,0,1" />
   <wangtile tileid="78" wangid="0,1,0,1,0,1,0,2" />
   <wangtile tileid="79" wangid="0,1,0,1,0,1,0,1" />
   <wangtile tileid="80" wangid="0,1,0,1,0,1,0,1" />
   <wangtile tileid="81" wangid="0,1,0,1,0,1,0,1" />
  </wangset>
  <wangset name="Road" type="corner" tile="-1">
   <wangcolor name="Road" color="#7a4e3c" tile="-1" probability="1" />
   <wangtile tileid="82" wangid="0,0,0,0,0,0,0,1" />
   <wangtile tileid="83" wangid="0,1,0,0,0,0,0,0" />
   <wangtile tileid="84" wangid="0,1,0,0,0,0,0,1" />
   <wangtile tileid="85" wangid="0,0,0,0,0,1,0,0" />
   <wangtile tileid="86" wangid="0,0,0,0,0,1,0,1" />
   <wangtile tileid="87" wangid="0,1,0,0,0,1,0,0" />
   <wangtile tileid="88" wangid="0,1,0,0,0,1,0,1" />
   <wangtile tileid="89" wangid="0,0,0,1,0,0,0,0" />
   <wangtile tileid="90" wangid="0,0,0,1,0,0,0,1" />
   <wangtile tileid="91" wangid="0,1,0,1,0,0,0,0" />
   <wangtile tileid="92" wangid="0,1,0,1,0,0,0,1" />
   <wangtile tileid="93" wangid="0,0,0,1,0,1,0,0" />
   <wangtile tileid="94" wangid="0,0,0,1,0,1,0,1" />
   <wangtile tileid="95" wangid="0,1,0,1,0,1,0,0" />
   <wangtile tileid="96" wangid="0,1,0,1,0,1,0,1" />
   <wangtile tileid="97" wangid="0,1,0,1,0,1,0,1" />
   <wangtile tileid="98" wangid="0,1,0,1,0,1,0,1" />
  </wangset>
  <wangset name="Cobbles" type="corner" tile="-1">
   <wangcolor name="Cobbles" color="#7a4e3c" tile="-1" probability="1" />
   <wangtile tileid="99" wangid="0,0,0,0,0,0,0,1" />
   <wangtile tileid="100" wangid="0,1,0,0,0,0,0,0" />
   <wangtile tileid="101" wangid="0,1,0,0,0,0,0,1" />
   <wangtile tileid="102" wangid="0,0,0,0,0,1,0,0" />
   <wangtile tileid="103" wangid="0,0,0,0,0,1,0,1" />
   <wangtile tileid="104" wangid="0,1,0,0,0,1,0,0" />
   <wangtile tileid="105" wangid="0,1,0,0,0,1,0,1" />
   <wangtile tileid="106" wangid="0,0,0,1,0,0,0,0" />
   <wangtile tileid="107" wangid="0,0,0,1,0,0,0,1" />
   <wangtile tileid="108" wangid="0,1,0,1,0,0,0,0" />
   <wangtile tileid="109" wangid="0,1,0,1,0,0,0,1" />
   <wangtile tileid="110" wangid="0,0,0,1,0,1,0,0" />
   <wangtile tileid="111" wangid="0,0,0,1,0,1,0,1" />
   <wangtile tileid="112" wangid="0,1,0,1,0,1,0,0" />
   <wangtile tileid="113" wangid="0,1,0,1,0,1,0,1" />
   <wangtile tileid="114" wangid="0,1,0,1,0,1,0,1" />
   <wangtile tileid="115" wangid="0,1,0,1,0,1,0,1" />
  </wangset>
  <wangset name="Water" type="corner" tile="-1">
   <wangcolor name="Water" color="#7a4e3c" tile="-1" probability="1" />
   <wangtile tileid="116" wangid="0,0,0,0,0,0,0,1" />
   <wangtile tileid="119" wangid="0,1,0,0,0,0,0,0" />
   <wangtile tileid="122" wangid="0,1,0,0,0,0,0,1" />
   <wangtile tileid="125" wangid="0,0,0,0,0,1,0,0" />
   <wangtile tileid="128" wangid="0,0,0,0,0,1,0,1" />
   <wangtile tileid="131" wangid="0,1,0,0,0,1,0,0" />
   <wangtile tileid="134" wangid="0,1,0,0,0,1,0,1" />
   <wangtile tileid="137" wangid="0,0,0,1,0,0,0,0" />
   <wangtile tileid="140" wangid="0,0,0,1,0,0,0,1" />
   <wangtile tileid="143" wangid="0,1,0,1,0,0,0,0" />
   <wangtile tileid="146" wangid="0,1,0,1,0,0,0,1" />
   <wangtile tileid="149" wangid="0,0,0,1,0,1,0,0" />
   <wangtile tileid="152" wangid="0,0,0,1,0,1,0,1" />
   <wangtile tileid="155" wangid="0,1,0,1,0,1,0,0" />
   <wangtile tileid="158" wangid="0,1,0,1,0,1,0,1" />
  </wangset>
  <wangset name="Thicket" type="corner" tile="-1">
   <wangcolor name="Thicket" color="#7a4e3c" tile="-1" probability="1" />
   <wangtile tileid="161" wangid="0,0,0,0,0,0,0,1" />
   <wangtile tileid="162" wangid="0,1,0,0,0,0,0,0" />
   <wangtile tileid="163" wangid="0,1,0,0,0,0,0,1" />
   <wangtile tileid="164" wangid="0,0,0,0,0,1,0,0" />
   <wangtile tileid="165" wangid="0,0,0,0,0,1,0,1" />
   <wangtile tileid="166" wangid="0,1,0,0,0,1,0,0" />
   <wangtile tileid="167" wangid="0,1,0,0,0,1,0,1" />
   <wangtile tileid="168" wangid="0,0,0,1,0,0,0,0" />
   <wangtile tileid="169" wangid="0,0,0,1,0,0,0,1" />
   <wangtile tileid="170" wangid="0,1,0,1,0,0,0,0" />
   <wangtile tileid="171" wangid="0,1,0,1,0,0,0,1" />
   <wangtile tileid="172" wangid="0,0,0,1,0,1,0,0" />
   <wangtile tileid="173" wangid="0,0,0,1,0,1,0,1" />
   <wangtile tileid="174" wangid="0,1,0,1,0,1,0,0" />
   <wangtile tileid="175" wangid="0,1,0,1,0,1,0,1" />
   <wangtile tileid="176" wangid="0,1,0,1,0,1,0,1" />
   <wangtile tileid="177" wangid="0,1,0,1,0,1,0,1" />
  </wangset>
 </wangsets>
</tileset>